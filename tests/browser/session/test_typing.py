"""Nothing interferes with text that a person is still entering."""

from playwright.sync_api import expect

from seed_agents.protocol import actions as a
from seed_agents.state import routes
from tests.support.agents_server import create_session, message
from tests.support.chat_page import ChatPage, Wire
from tests.support.composing import compose, with_editor
from tests.support.model_server import Gate, Reply


def test_accepting_a_candidate_submits_nothing(chat, account):
    chat.open()
    for order in ("chrome", "safari"):
        compose(chat.box, "天気", order)
    expect(chat.draft).to_have_value("天気天気")
    expect(chat.questions).to_have_count(0)
    chat.box.press("Enter")
    chat.finished("OK.")
    assert chat.stored_questions() == ["天気天気"]

    expect(chat.title).to_have_value("Scripted title")
    chat.title.fill("")
    for order in ("chrome", "safari"):
        compose(chat.title, "날씨", order)
        expect(chat.title).to_be_focused()
    chat.title.press("Enter")
    expect(chat.page.get_by_role("navigation").get_by_text("날씨날씨")).to_be_visible()

    chat.page.goto(routes.AGENTS)
    task = chat.page.get_by_role("textbox", name="Task for Gardener")
    for order in ("chrome", "safari"):
        compose(task, "天気", order)
    task.press("Enter")
    expect(task).to_be_empty()
    assert [each.task for each in account.send(a.ListSubagents()).subagents] == ["天気天気"]


def test_a_title_is_saved_in_a_pause_or_at_a_reload_and_escape_undoes_it(chat, account):
    account.send(a.UpdateSession(session_id=chat.session_id, title="Beds"))
    listed = chat.page.get_by_role("navigation").get_by_role("region", name="Chats").get_by_role("link")
    # So that the field arrives after the socket, which also listens for the page's end.
    chat.page.goto(routes.INDEX)
    listed.click()
    expect(chat.title).to_have_value("Beds")
    chat.title.fill("Beds and ")
    expect(listed).to_have_text("Beds and")
    chat.page.keyboard.type("paths")
    expect(listed).to_have_text("Beds and paths")
    chat.title.press("Escape")
    expect(listed).to_have_text("Beds")

    chat.title.fill("Borders")
    chat.page.reload()
    expect(chat.title).to_have_value("Borders")


def test_live_updates_leave_a_draft_and_a_title_being_edited_alone(chat, model):
    gate = Gate(after="First")
    model.script(Reply("First and last.", gate=gate))
    wire = Wire(chat.page)
    chat.open().send("Hello")
    expect(chat.answer).to_have_text("First")

    sent = len(wire.sent)
    chat.box.press_sequentially("ac")
    chat.box.press("ArrowLeft")
    chat.settle()
    chat.title.fill(" ")  # Any other text would be saved, and the model would then give no title.
    gate.release()
    chat.finished("last.")
    expect(chat.page.get_by_role("navigation").get_by_text("Scripted title")).to_be_visible()

    expect(chat.title).to_be_focused()
    expect(chat.title).to_have_value(" ")
    chat.title.press("Escape")
    expect(chat.title).to_have_value("Scripted title")
    chat.box.focus()
    chat.page.keyboard.type("b")
    expect(chat.draft).to_have_value("abc")
    assert not [frame for frame in wire.sent[sent:] if "event" in frame]


def test_the_box_grows_and_sends_exactly_what_was_typed(chat):
    chat.open().send("   ")
    one_line = with_editor(chat.box).bounding_box()["height"]
    chat.box.fill("  2*3*4 <b>&amp;</b>")
    chat.box.press("Shift+Enter")
    chat.box.press_sequentially("#1 $5 _x_ \\* $6")
    assert chat.box.bounding_box()["height"] > one_line

    chat.page.get_by_role("button", name="Send", exact=True).click()
    chat.finished("OK.")
    typed = "  2*3*4 <b>&amp;</b>\n#1 $5 _x_ \\* $6"
    assert chat.stored_questions() == [typed]
    assert chat.questions.text_content() == typed
    assert chat.box.bounding_box()["height"] == one_line

    lines = [
        "- a_b_c\n- **$7** or $9",
        "5. five\n7. seven",
        "| x | y |\n|---|---|\n| <i> | 2 |\n| 3 | 4 | 5 |",
        "```python\nif a < b:\n    pass\n```",
    ]
    chat.account.send(message(chat.session_id, "\n".join(lines)))
    bubble = chat.questions.nth(1)
    expect(bubble.locator("ul > li")).to_have_text(["a_b_c", "**$7** or $9"])
    assert bubble.locator("ol").evaluate_all("lists => lists.map(list => list.start)") == [5, 7]
    expect(bubble.locator("td")).to_have_text(["<i>", "2"])
    expect(bubble).to_contain_text("| 3 | 4 | 5 |")
    assert bubble.locator("pre").text_content() == "if a < b:\n    pass\n"

    chat.send("é" * 40_000)
    expect(chat.page.get_by_role("alert")).to_contain_text("64 KiB")
    expect(chat.draft).to_have_value("é" * 40_000)


def test_each_chat_keeps_its_draft_through_a_reload(chat, account, agent_id):
    other_id = account.run(lambda: create_session(account.client, agent_id, title="Other chat"))
    chat.open().box.fill("Half a thought")
    chat.page.get_by_role("link", name="Other chat").click()
    expect(chat.title).to_have_value("Other chat")
    expect(chat.draft).to_have_value("")
    chat.box.fill("Another")

    chat.page.reload()
    expect(chat.draft).to_have_value("Another")
    expect(chat.open().draft).to_have_value("Half a thought")
    second_tab = ChatPage(chat.page.context.new_page(), account, other_id, agent_id).open()
    expect(second_tab.draft).to_have_value("Another")
