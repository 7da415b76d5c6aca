"""A turn belongs to no tab or connection, and a message is neither lost nor doubled."""

import pytest
from playwright.sync_api import expect

from seed_agents.protocol import actions as a
from seed_agents.protocol.records import ProviderConfig
from tests.support.agents_server import PROVIDER, provider_for
from tests.support.chat_page import ChatPage, Wire, paragraphs
from tests.support.model_server import Gate, HttpError, Reply, ToolCall
from tests.support.product import free_ports


def is_send(frame):
    return '.send"' in frame


@pytest.mark.parametrize("mishap", ["reload", "cut socket", "lost patch", "closed tab"])
def test_a_half_streamed_reply_goes_on_to_its_end(chat, model, agent_id, mishap):
    gates = [Gate(after="Paragraph 2"), Gate(after="Paragraph 6")]
    text = paragraphs(8)
    model.script(Reply(calls=[ToolCall("read", {"address": "~/self"})]), Reply(text, gate=gates, rate=100))
    wire = Wire(chat.page)
    chat.open().send("Go")
    expect(chat.answer).to_contain_text("Paragraph 2")

    match mishap:
        case "reload":
            chat.page.reload()
        case "cut socket":
            wire.cut()
        case "lost patch":
            lost = []
            wire.lose_received = lambda frame: '"growth":{' in frame and not lost and not lost.append(frame)
        case "closed tab":
            context = chat.page.context
            chat.page.close()
            chat = ChatPage(context.new_page(), chat.account, chat.session_id, agent_id).open()
    gates[0].release()

    lines = text.replace("**", "").split("\n\n")
    expect(chat.answer.locator("p")).to_have_text([*lines[:6], "Paragraph 6"])
    gates[1].release()
    chat.finished(lines[-1])
    expect(chat.answer.locator("p")).to_have_text(lines)
    expect(chat.log.locator(".sa-row")).to_have_count(3)
    assert len(model.turns) == 2
    assert mishap != "lost patch" or lost


def test_a_message_sent_while_busy_waits_below_the_reply(chat, model):
    gate = Gate(after="First")
    model.script(Reply("First reply.", gate=gate), "Second reply.")
    chat.open().send("One")
    expect(chat.answer).to_have_text("First")
    chat.page.wait_for_timeout(200)  # A message this close to a reply's start counts as before it.
    chat.send("Two")
    expect(chat.log.locator(".sa-row[data-key]")).to_have_text(["One", "First", "Two"])
    gate.release()
    for _ in ("streamed", "reloaded"):
        expect(chat.log.locator(".sa-row")).to_have_text(["One", "First reply.", "Two", "Second reply."])
        chat.page.reload()


def test_stop_keeps_what_arrived_and_the_chat_goes_on(chat, model):
    model.script(
        HttpError(429, headers={"Retry-After": "1"}),
        Reply("Half and more", gate=Gate(after="Half")),
        "Going on.",
    )
    chat.open().send("Go")
    expect(chat.log.get_by_role("status")).to_contain_text("Trying again")
    expect(chat.answer).to_have_text("Half")
    chat.stop.click()
    expect(chat.replies).to_have_text(["HalfInterrupted"])
    chat.send("Carry on")
    chat.finished("Going on.")


def test_an_unreachable_provider_keeps_the_message_and_offers_retry(chat, account, model):
    nowhere = ProviderConfig(type="custom", base_url=f"http://127.0.0.1:{free_ports(1)[0]}/v1")
    account.send(a.SetModelProvider(name=PROVIDER, provider=nowhere))
    chat.open().send("Hello")
    expect(chat.log.get_by_role("note", name="Error")).to_contain_text("127.0.0.1")
    expect(chat.draft).to_have_value("")

    account.send(provider_for(model))
    model.script(Reply("Broken off", ending="cut"), "Here now.")
    chat.retry.click()
    expect(chat.log.locator(".sa-failure")).to_have_count(2)
    expect(chat.retry).to_have_count(1)
    chat.retry.click()
    chat.finished("Here now.")
    expect(chat.replies).to_have_count(1)
    expect(chat.retry).to_have_count(0)
    expect(chat.not_sent).to_have_count(0)
    assert chat.stored_questions() == ["Hello"]


def test_a_message_shows_at_once_and_comes_back_if_it_never_arrived(chat):
    wire = Wire(chat.page)
    chat.open()
    wire.lose_sent = is_send
    chat.page.clock.install()
    chat.send("Hello")
    expect(chat.questions).to_have_text(["Hello"])
    expect(chat.draft).to_have_value("")

    chat.page.reload()
    expect(chat.questions).to_have_text(["Hello"])
    chat.page.clock.fast_forward(10_000)
    expect(chat.not_sent).to_be_visible()
    expect(chat.draft).to_have_value("Hello")
    expect(chat.questions).to_have_count(0)

    wire.lose_sent = lambda frame: False
    chat.box.press("Enter")
    chat.finished("OK.")
    expect(chat.not_sent).to_be_hidden()
    assert chat.stored_questions() == ["Hello"]


def test_resending_a_message_that_did_arrive_does_not_double_it(chat, model):
    gate = Gate()
    model.script(Reply("Once.", gate=gate))
    wire = Wire(chat.page)
    chat.open()
    wire.lose_received = lambda frame: True
    chat.page.clock.install()
    chat.send("Hello")
    chat.until(gate.reached.is_set)
    chat.page.clock.fast_forward(10_000)
    expect(chat.draft).to_have_value("Hello")

    wire.lose_received = lambda frame: False
    chat.box.press("Enter")
    gate.release()
    chat.finished("Once.")
    assert len(list(filter(is_send, wire.sent))) == 2
    expect(chat.questions).to_have_text(["Hello"])
    assert chat.stored_questions() == ["Hello"]
