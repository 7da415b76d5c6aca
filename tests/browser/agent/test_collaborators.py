"""The Collaborators tab and the Invites section, with both sides of each change open at once."""

from playwright.sync_api import expect

from seed_agents.protocol import actions as a
from seed_agents.protocol.ids import short_account_id
from seed_agents.state import routes
from tests.support.sharing import invite


class Tab:
    def __init__(self, page, account, agent_id):
        self.page = page
        page.goto(routes.agent_url(account.client.address.url, agent_id, tab="collaborators"))
        self.members = page.get_by_role("list", name="Members").get_by_role("listitem")
        self.field = page.get_by_role("textbox", name="Account to invite")
        self.read, self.chat = (
            page.get_by_role("switch", name=f"Public {what}") for what in ("read", "chat")
        )
        expect(self.members.first).to_contain_text("Owner")

    def row(self, account):
        return self.members.filter(has_text=short_account_id(account.id))

    def invite(self, text):
        self.field.fill(text)
        self.field.press("Enter")


def invites(page):
    return page.get_by_role("region", name="Invites")


def test_someone_is_invited_joins_is_demoted_and_is_removed(page, account, agent_id, new_account, new_page):
    guest = new_account()
    theirs = new_page(guest)
    theirs.goto("/")
    expect(theirs.get_by_text("Connect a model to begin")).to_be_visible()
    tab = Tab(page, account, agent_id)

    tab.invite(guest.id[:-1])
    expect(page.get_by_role("alert")).to_contain_text("starts with z6Mk and has 48")
    expect(tab.field).to_have_value(guest.id[:-1])
    page.get_by_role("combobox", name="Role to invite as").select_option("writer")
    tab.invite(f' "hm://{guest.id}/:profile" ')
    expect(tab.row(guest)).to_contain_text("Pending")
    expect(tab.field).to_have_value("")
    expect(tab.field).to_be_focused()
    tab.invite(guest.id)
    expect(page.get_by_role("alert")).to_contain_text("already invited as a writer")

    expect(invites(theirs)).to_contain_text(f"{short_account_id(account.id)} invited you as a writer")
    theirs.get_by_role("button", name="Accept Gardener").click()
    expect(theirs.get_by_role("textbox", name="Message")).to_be_visible()
    expect(invites(theirs)).to_have_count(0)
    expect(tab.row(guest)).to_contain_text("Can chat and edit")

    tab.row(guest).get_by_role("combobox").select_option("reader")
    expect(theirs.get_by_text("No agent to chat with")).to_be_visible()
    expect(theirs.get_by_role("textbox", name="Message")).to_have_count(0)

    their_tab = Tab(theirs, account, agent_id)
    tab.row(guest).get_by_role("button", name="Remove").click()
    page.get_by_role("button", name="Cancel").click()
    expect(their_tab.row(guest)).to_contain_text("Reader")
    tab.row(guest).get_by_role("button", name="Remove").click()
    page.get_by_role("alertdialog").get_by_role("button", name="Remove").click()
    expect(tab.members).to_have_count(1)
    expect(theirs.get_by_text("This agent cannot be opened")).to_be_visible()
    expect(theirs.get_by_role("navigation")).not_to_contain_text("Gardener")


def test_an_invite_can_be_declined_or_withdrawn(account, agent_id, new_account, new_page):
    guest = new_account()
    page = new_page(guest)
    page.goto("/")
    account.run(invite, account.client, agent_id, guest.client)
    page.get_by_role("button", name="Decline Gardener").click()
    expect(invites(page)).to_have_count(0)
    assert len(account.send(a.ListAgentCollaborators(agent_id=agent_id)).collaborators) == 1

    account.run(invite, account.client, agent_id, guest.client)
    expect(invites(page)).to_contain_text("as a reader")
    account.send(a.RemoveAgentCollaborator(agent_id=agent_id, account_id=guest.id))
    expect(invites(page)).to_have_count(0)


def test_writers_and_readers_see_the_members_live_and_change_nothing(
    account, agent_id, account_as, new_account, new_page
):
    account.run(invite, account.client, agent_id, new_account().client)
    tabs = [Tab(new_page(account_as(role)), account, agent_id) for role in ("writer", "reader")]
    account.send(a.SetAgentPublicRead(agent_id=agent_id, public_read=True))
    for tab in tabs:
        expect(tab.members).to_contain_text(["Owner", "Writer", "Reader"])
        expect(tab.members).to_have_count(3)
        expect(
            tab.page.get_by_role("group", name="Public read").get_by_text("On", exact=True)
        ).to_be_visible()
        expect(tab.read.or_(tab.chat)).to_have_count(0)
        expect(tab.field.or_(tab.members.get_by_role("combobox"))).to_have_count(0)
        expect(tab.members.get_by_role("button", name="Remove")).to_have_count(0)


def test_the_switches_let_a_visitor_in_by_the_link_and_shut_them_out(
    account, agent_id, new_account, new_page
):
    account.send(a.CreateSession(agent_id=agent_id, title="The owner's own"))
    page = new_page(account, permissions=["clipboard-read", "clipboard-write"])
    tab = Tab(page, account, agent_id)
    expect(tab.chat).to_be_disabled()
    tab.read.click()
    page.get_by_role("button", name="Copy link").click()
    expect(page.get_by_text("Copied")).to_be_visible()

    theirs = new_page(new_account())
    theirs.goto(page.evaluate("navigator.clipboard.readText()"))
    expect(theirs.get_by_text("No chats to show")).to_be_visible()
    box = theirs.get_by_role("textbox", name="Message")
    expect(box).to_have_count(0)
    tab.chat.click()
    box.fill("Hello from outside")
    box.press("Enter")
    expect(theirs.get_by_role("log")).to_contain_text("OK.")
    expect(theirs.get_by_role("textbox", name="Chat title")).not_to_be_editable()
    expect(theirs.get_by_text("The owner's own")).to_have_count(0)

    page.get_by_role("switch", name="Write memory").click()
    expect(page.get_by_role("switch", name="Write memory")).to_be_checked()
    each, tokens = (page.get_by_label(f"{what}, each") for what in ("Messages an hour", "Tokens a day"))
    expect(tokens).to_have_value("500,000")
    each.fill("1.5")
    each.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("must be a whole number")
    each.fill(" 1 ")
    each.press("Enter")
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    box.fill("And again")
    box.press("Enter")
    expect(theirs.get_by_text("allows each visitor 1 message")).to_be_visible()

    tab.chat.click()
    expect(theirs.get_by_text("You can read this chat, but not write in it.")).to_be_visible()
    tab.chat.click()
    expect(box).to_be_visible()
    tab.read.click()
    expect(theirs.get_by_text("Chat not found")).to_be_visible()
    expect(tab.chat).not_to_be_checked()
