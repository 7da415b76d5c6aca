"""A chat as someone who may only read it."""

from playwright.sync_api import expect

from seed_agents.protocol import actions as a
from tests.support.agents_server import message, refusal
from tests.support.chat_page import ChatPage
from tests.support.model_server import HttpError
from tests.support.run_page import pinned_card
from tests.support.scripts import ScriptRun


def test_a_reader_watches_without_controls_until_made_a_writer(
    account, agent_id, session_id, model, account_as, new_page
):
    reader = account_as("reader")
    account.send(message(session_id, "Hello"))
    page = new_page(reader)
    chat = ChatPage(page, reader, session_id, agent_id).open()
    expect(page.get_by_text("You can read this chat, but not write in it.")).to_be_visible()
    expect(chat.box).to_have_count(0)
    expect(chat.title).not_to_be_editable()
    expect(chat.answer).to_have_text("OK.")
    regenerate = chat.replies.first.get_by_role("button", name="Regenerate")
    expect(regenerate).to_have_count(0)
    page.get_by_role("button", name="Chat menu").click()
    expect(page.get_by_role("menuitem")).to_have_text(["Copy URL", "Export as Markdown", "Export as JSON"])
    page.keyboard.press("Escape")

    model.script(HttpError(400))
    account.run(refusal, account.client, message(session_id, "Fail"))
    expect(chat.log.get_by_role("note", name="Error")).to_be_visible()
    expect(chat.retry).to_have_count(0)

    run = ScriptRun(account.client, session_id)
    account.run(run.start, model, 'await ctx.waitForEvent({signal: "go"}, {label: "May I prune?"})')
    card = pinned_card(page)
    expect(card.waits).to_contain_text("May I prune?")
    controls = page.get_by_role("button", name="Cancel").or_(card.waits.get_by_role("button"))
    expect(controls).to_have_count(0)

    account.send(a.InviteAgentCollaborator(agent_id=agent_id, account_id=reader.id, role="writer"))
    expect(chat.box).to_be_visible()
    expect(chat.title).to_be_editable()
    expect(regenerate).to_be_enabled()
    expect(card.waits.get_by_role("button").first).to_be_visible()
    expect(card.root.get_by_role("button", name="Cancel").first).to_be_visible()
