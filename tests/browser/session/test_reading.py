"""Long histories cost nothing, and live updates never take the reader's place."""

import pytest
from playwright.sync_api import expect

from tests.support.agents_server import create_session, message
from tests.support.chat_page import ChatPage, Wire, fill_history, paragraphs
from tests.support.model_server import Gate, Reply, ToolCall

COUNT_REDRAWS = """(log) => {
    window.redrawn = new Set();
    new MutationObserver((changes) => {
        for (const { target } of changes) {
            const row = (target.parentElement ?? target).closest(".sa-row");
            if (row) redrawn.add(row);
        }
    }).observe(log, { subtree: true, childList: true, characterData: true, attributes: true });
}"""


def test_a_token_or_a_keystroke_costs_the_same_after_600_messages(chat, new_page, account, model, agent_id):
    long_id = account.run(create_session, account.client, agent_id)
    account.run(fill_history, account.client, model, long_id, 200)
    text = paragraphs(300) + "\n\nHold on. Never sent."

    for each in (chat, ChatPage(new_page(account), account, long_id, agent_id)):
        start, end = Gate(after=paragraphs(30)), Gate(after="Hold on.")
        model.script(Reply(text, gate=[start, end], chunk=30, rate=400))
        wire = Wire(each.page)
        each.open().send("Go")
        expect(each.answer).to_contain_text("Paragraph 29 says that seeds grow slowly in cold soil.")
        assert sum(map(len, wire.received)) < 40_000
        each.settle()

        each.log.evaluate(COUNT_REDRAWS)
        sent, received = len(wire.sent), len(wire.received)
        start.release()
        each.box.press_sequentially("Typing all the while.")
        expect(each.answer).to_contain_text("Hold on.")
        patches = wire.received[received:]
        assert sum(map(len, patches)) < 1.1 * len(text) + 450 * len(patches)
        assert len(patches) < len(text) / 30 / 4
        assert each.page.evaluate("redrawn.size") == 1
        assert each.log.locator(".sa-row").count() < 20
        assert not [frame for frame in wire.sent[sent:] if "event" in frame]

        each.stop.click()
        expect(each.replies.last).to_contain_text("Interrupted")
        expect(each.draft).to_have_value("Typing all the while.")


def test_earlier_pages_load_without_moving_the_reader(chat, account, model):
    account.run(fill_history, account.client, model, chat.session_id, 45)
    wire = Wire(chat.page)
    chat.open().finished("Reply 44")
    expect(chat.answer).to_be_in_viewport()
    assert "Question 20a" not in "".join(wire.received)

    for earlier in ("Question 20a", "Question 0a"):
        wire.lose_sent = lambda frame: "show_earlier" in frame
        chat.wheel(-100_000)
        chat.wheel(300)
        line, y = chat.line_in_view()
        height = chat.log.evaluate("log => log.scrollHeight")
        wire.lose_sent = lambda frame: False
        chat.page.wait_for_function(
            "h => document.querySelector('[role=log]').scrollHeight > h + 500", arg=height
        )
        chat.settle()
        assert earlier in "".join(wire.received)
        assert line.bounding_box()["y"] == pytest.approx(y, abs=1)

    chat.wheel(-100_000)
    expect(chat.questions.first).to_have_text("Question 0a")
    expect(chat.log.get_by_text("Loading earlier")).to_be_hidden()

    chat.wheel(700)
    line, y = chat.line_in_view()
    same_line = chat.log.get_by_text(line.text_content(), exact=True)
    wire.cut()
    account.send(message(chat.session_id, "Sent from elsewhere"))
    chat.until(lambda: "resync" in "".join(wire.sent))
    chat.settle()
    assert same_line.bounding_box()["y"] == pytest.approx(y, abs=1)
    chat.pill.click()
    expect(chat.questions.last).to_have_text("Sent from elsewhere")


@pytest.mark.parametrize("gesture", ["wheel", "key", "scrollbar"])
def test_scrolling_up_stops_following_and_the_pill_resumes_it(chat, model, gesture):
    gates = [Gate(after="Paragraph 120 "), Gate(after="Paragraph 160 ")]
    model.script(Reply(paragraphs(200), gate=gates, chunk=40, rate=100))
    chat.open().send("Go")
    expect(chat.answer).to_contain_text("Paragraph 30")
    expect(chat.pill).to_be_hidden()
    match gesture:
        case "wheel":
            chat.wheel(-80)
        case "key":
            chat.log.press("PageUp")
        case "scrollbar":
            chat.log.evaluate("log => { log.scrollTop -= 80 }")
    chat.settle()

    line, y = chat.line_in_view()
    gates[0].release()
    expect(chat.answer).to_contain_text("Paragraph 160")
    chat.settle()
    assert line.bounding_box()["y"] == y

    chat.pill.click()
    gates[1].release()
    chat.finished("Paragraph 199")
    expect(chat.answer.locator("p").last).to_be_in_viewport()
    expect(chat.pill).to_be_hidden()


def test_selection_focus_and_open_rows_outlive_the_stream(chat, model):
    gate = Gate(after="Growing words")
    text = "Growing words go on.\n\n" + paragraphs(60)
    model.script(
        Reply(calls=[ToolCall("read", {"address": "~/self"})]),
        Reply(text, reasoning="Hmm.", gate=gate, rate=400),
    )
    chat.open().send("Go")
    expect(chat.answer).to_have_text("Growing words")
    chat.log.get_by_text("Reasoning").click()
    chat.tools.locator("summary").click()
    chat.answer.locator("p").dblclick(position={"x": 10, "y": 10})
    chat.tools.locator("summary").evaluate("summary => summary.focus({ preventScroll: true })")
    assert chat.page.evaluate("getSelection().toString()") == "Growing"
    y = chat.answer.bounding_box()["y"]

    gate.release()
    chat.finished("Paragraph 59")
    assert chat.page.evaluate("getSelection().toString()") == "Growing"
    assert chat.answer.bounding_box()["y"] == y
    expect(chat.tools.locator("summary")).to_be_focused()
    expect(chat.log.get_by_text("Hmm.")).to_be_visible()

    chat.pill.click()
    expect(chat.tools).to_have_count(0)
    chat.wheel(-100_000)
    expect(chat.tools.locator(".sa-parts")).to_be_visible()


def test_long_events_are_shown_whole(chat, model):
    long = paragraphs(1400) + "\n\nThe very end."
    model.script(
        Reply(calls=[ToolCall("write", {"address": "~/memory/long.md", "content": long})], chunk=20_000),
        Reply(long, chunk=20_000),
    )
    chat.open().send("Go")
    for _ in ("streamed", "reloaded"):
        chat.finished("The very end.")
        chat.page.reload()
    chat.finished("The very end.")
    chat.wheel(-1_000_000)
    chat.tools.locator("summary").click()
    expect(chat.tools).to_contain_text("Paragraph 200 ")
