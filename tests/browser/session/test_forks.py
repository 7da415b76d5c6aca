"""Editing, regenerating, forking and exporting a chat."""

import json

from playwright.sync_api import expect

from seed_agents.protocol import actions as a
from tests.support.chat_page import Wire
from tests.support.delegation import calling, converse, delegate, finish
from tests.support.tool_calls import attach, message_with


def exported(page, form):
    page.get_by_role("button", name="Chat menu").click()
    with page.expect_download() as download:
        page.get_by_role("menuitem", name=f"Export as {form}").click()
    expect(page.get_by_role("menu")).to_be_hidden()
    return download.value.suggested_filename, download.value.path().read_text()


def test_edit_regenerate_fork_and_export(chat, page, account, model, session_id):
    converse(model, {"Dig": ["Dug."], "": [calling(delegate("Dig", title="Dig the bed")), "Clay.", "Pears."]})
    account.send(a.UpdateSession(session_id=session_id, title='Beds/"배"'))
    account.run(finish, account.client, session_id, "Soil?")
    notes = account.run(attach, account.client, session_id, "notes.txt", b"Sow in May")
    account.send(message_with(session_id, notes))
    wire = Wire(page)
    chat.open().finished("Pears.")

    edit = chat.questions.last.get_by_role("button", name="Edit and resend")
    expect(edit).to_have_css("opacity", "0")
    edit.focus()
    expect(edit).to_have_css("opacity", "1")
    edit.press("Enter")
    dialog = page.get_by_role("dialog", name="Edit and resend")
    text = dialog.get_by_role("textbox")
    expect(text).to_be_focused()
    page.keyboard.type("!")
    expect(text).to_have_value(f"{chat.stored_questions()[1]}!")
    expect(dialog).to_contain_text("notes.txt")
    text.fill("/agent list")
    text.press("Control+Enter")
    expect(dialog.get_by_role("alert")).to_contain_text("cannot be a command")
    model.script("Hazel.", "Currants.")
    text.fill("Shrubs?")
    wire.move()
    # The first answer is slow to show, so it is sent again. That must make no second fork.
    wire.lose_received = lambda frame: True
    text.press("Control+Enter")
    chat.until(lambda: any("_redirect" in frame for frame in wire.received))
    wire.lose_received = lambda frame: False
    text.press("Control+Enter")
    chat.finished("Hazel.")
    expect(chat.questions.last).to_contain_text("Shrubs?")
    expect(chat.questions.last).to_contain_text("notes.txt")
    expect(chat.open_tool("Dig the bed")).to_contain_text("Dug.")

    regenerate = chat.replies.last.get_by_role("button", name="Regenerate")
    wire.lose_click(regenerate, "regenerate", after_its_effect=True)
    chat.finished("Currants.")
    expect(chat.replies).to_have_count(2)
    expect(chat.title).to_have_value('Fork 2: Beds/"배"')
    switchers = chat.log.get_by_role("group", name="Version")
    expect(switchers).to_have_text(["Version 2 / 2"] * 2)
    switchers.last.get_by_role("link", name="Previous version").click()
    chat.finished("Hazel.")
    expect(switchers).to_have_text(["Version 2 / 2", "Version 1 / 2"])
    expect(switchers.last.get_by_role("button", name="Previous version", disabled=True)).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    chat.finished("Currants.")
    page.get_by_role("button", name="Forks: Fork").click()
    page.get_by_role("link", name="The chat this was forked from").click()
    chat.finished("Hazel.")
    expect(page.get_by_role("button", name="1 fork")).to_be_visible()
    chat.replies.first.hover()
    chat.replies.first.get_by_role("button", name="Fork from here").click()
    chat.finished("Clay.")
    # Only a switcher follows it, so it is still the last reply, whose buttons need no hover.
    expect(chat.replies.last.locator(".sa-reply-foot")).to_have_attribute("data-last", "true")

    chat.open()
    expect(switchers).to_have_text(["Version 1 / 3"])
    newest = account.send(a.ListSessions()).sessions[0]
    account.send(a.DeleteSession(session_id=newest.id))
    expect(switchers).to_have_text(["Version 1 / 2"])
    # The second half of a double click, which would make a second fork.
    chat.replies.last.get_by_role("button", name="Fork from here").dispatch_event("click", {"detail": 2})
    name, markdown = exported(page, "Markdown")
    assert name == "Beds 배.md" and markdown.endswith("> Pears.\n")
    name, whole = exported(page, "JSON")
    assert (name, json.loads(whole)["events"][-1]["event"]["content"]) == ("Beds 배.json", "Pears.")
    page.get_by_role("button", name="Forks: 1 fork").click()
    page.get_by_role("dialog").get_by_role("link", name="Fork 1: ").click()
    chat.finished("Hazel.")
    chat.send("/agent list")
    expect(chat.log.get_by_role("note")).to_contain_text("Your agents")
    expect(chat.questions.last.get_by_role("button")).to_have_accessible_name("Message details")
