"""Who sent what, each row's dialog, and links to rows."""

import re
from pathlib import Path

from playwright.sync_api import expect

from seed_agents.protocol import actions as a
from tests.support.agents_server import message
from tests.support.chat_page import ChatPage
from tests.support.delegation import calling
from tests.support.model_server import Gate, Reply
from tests.support.tool_calls import attach, picture, write
from tests.support.triggers import Trigger

LINES = ["Title: <b>Garden</b> plan", "View:  document"]


def fact(dialog, name):
    return dialog.locator("dl > div", has=dialog.page.get_by_text(name, exact=True)).locator("dd")


def test_a_message_shows_its_sender_files_and_context_and_every_row_explains_itself(
    chat, model, account, page, seed_site
):
    seed_site.publish_account("Ann", account.key, avatar=seed_site.publish_file(picture((20, 20))))
    files = [("bed.png", picture((40, 30)), "image/png"), ("plan #2 (50%).svg", b"<svg/>", "image/svg+xml")]
    attached = [account.run(attach, account.client, chat.session_id, *file) for file in files]
    content = [
        a.TextPart(text="Look"),
        a.ContextPart(lines=LINES),
        *(a.AttachmentPart(id=each.id) for each in attached),
    ]
    model.script(calling(write("~/memory/b.md", "Leek"), write("~/memory/a.md", "Kale")), "It is **green**.")
    account.send(a.MessageSession(session_id=chat.session_id, content=content))
    events = account.send(a.GetSession(session_id=chat.session_id)).events
    chat.open()

    expect(chat.questions.get_by_title(account.id).locator("img")).to_have_js_property("naturalWidth", 96)
    expect(chat.questions.get_by_role("img", name="bed.png")).to_have_js_property("naturalWidth", 40)
    with page.expect_download() as download:
        chat.questions.get_by_role("link", name="plan #2").click()
    assert (download.value.suggested_filename, Path(download.value.path()).read_bytes()) == files[1][:2]
    expect(chat.log).not_to_contain_text("View:")
    chat.questions.get_by_text("Context").click()
    assert chat.questions.locator("pre").text_content() == "\n".join(LINES)

    dialog = chat.details_of(chat.questions)
    expect(dialog).to_contain_text(f"Hidden context{LINES[0]}")
    expect(fact(dialog, "Account")).to_have_text(account.id)
    expect(fact(dialog, "Signer")).to_have_text(account.id)
    expect(fact(dialog, "Event id")).to_have_text(events[0].id)
    page.keyboard.press("Escape")
    expect(chat.questions.get_by_role("button", name="Message details")).to_be_focused()

    dialog = chat.details_of(chat.replies)
    expect(dialog.locator("pre")).to_have_text("It is **green**.")
    expect(fact(dialog, "Model")).to_have_text(model.name)
    expect(fact(dialog, "Tokens")).to_have_text(re.compile(r"\d+ \(\d+ in, \d+ out\)"))
    page.keyboard.press("Escape")

    dialog = chat.details_of(chat.tools.last)
    expect(dialog.locator("pre")).to_contain_text(['"content": "Kale"', '"path": "a.md"'])
    expect(fact(dialog, "Duration")).to_have_text(re.compile(r"\d m?s"))
    expect(fact(dialog, "Model")).to_have_text(model.name)
    expect(fact(dialog, "Provider")).to_have_text("custom")
    expect(fact(dialog, "Tokens")).to_contain_text(" in, ")
    share_url = fact(dialog, "Share URL").text_content()
    page.keyboard.press("Escape")
    page.goto(share_url)
    expect(chat.log.locator("[aria-current]")).to_contain_text("a.md")


def test_a_link_finds_a_row_thousands_of_events_back(chat, model, account, page):
    model.script(calling(write("~/memory/first.md", "Kale")))
    for turn in range(36):
        notes = [a.TextPart(text=f"Note {turn}.{n}.") for n in range(64)]
        account.send(a.MessageSession(session_id=chat.session_id, content=notes))
    events = account.send(a.GetSession(session_id=chat.session_id)).events
    ids = {getattr(each.event, "content", each.event.type): each.id for each in events}
    marked = chat.log.locator("[aria-current]")

    def follow_link(event_id):
        page.evaluate("id => { location.hash = `event=${id}` }", event_id)

    page.goto(f"{chat.url}#event={ids['Note 18.30.']}")
    expect(marked).to_have_text("Note 18.30.")
    expect(marked).to_be_in_viewport()
    follow_link(ids["tool_result"])
    expect(marked).to_contain_text("first.md")
    chat.settle()
    expect(marked).to_be_in_viewport()
    assert chat.log.locator(".sa-row").count() < 60

    gate = Gate(after="New")
    model.script(Reply("New growth.", gate=gate))
    y = marked.bounding_box()["y"]
    sending = account.start(
        account.client.send, a.MessageSession(session_id=chat.session_id, content=notes[:1])
    )
    expect(chat.stop).to_be_visible()
    gate.release()
    sending.result()
    expect(chat.stop).to_be_hidden()
    assert marked.bounding_box()["y"] == y

    follow_link("no-such-event")
    expect(page.get_by_role("alert")).to_have_text("The linked message is not in this chat.")
    expect(marked).to_have_count(0)
    chat.pill.click()
    chat.finished("New growth.")


def test_a_triggered_chat_leads_to_the_run_that_began_it(chat, account, agent_id, page):
    trigger = account.run(Trigger.create, account.client, agent_id, {"type": "run-completed"})
    account.send(message(chat.session_id, "Water the beds."))
    [session] = account.run(trigger.fired, "created").sessions
    triggered = ChatPage(page, account, session.id, agent_id).open()
    card = triggered.log.locator("[data-kind=trigger]")
    expect(card.locator(".sa-markdown")).to_have_text("Check the list.")
    expect(triggered.log).not_to_contain_text("trigger_")
    card.get_by_role("link", name="Open the activity").click()
    expect(chat.questions).to_have_text("Water the beds.")
