"""What only someone else's older server does, against a stand-in for one."""

import json
import re

import pytest
from anyio.from_thread import start_blocking_portal
from playwright.sync_api import expect

from seed_agents.protocol.errors import Refusal
from seed_agents.state import routes
from tests.support.agents_server import definition
from tests.support.chat_page import ChatPage
from tests.support.logs import call, logged, said
from tests.support.old_server import SESSION, OldServer, old_server
from tests.support.product import ForkedProduct
from tests.support.tools_tab import ToolsTab

ACTIVITY = {"type": "comment", "commentId": {"id": "hm://z6Mk/c1"}}
TRIGGER = {
    **dict.fromkeys(("triggerId", "firingId", "activityKey", "status"), "t"),
    "triggerName": "Comments",
    "activitySummary": "A comment on Garden plan",
    "source": {"type": "document-comment", "resource": "hm://z6Mk/plan"},
    "firedAt": 1_800_000_000_000,
    "activity": ACTIVITY,
}


class StuckServer(OldServer):
    """Its session was begun by a trigger and never left `streaming`. Stop resets it, and sends no frame."""

    def __init__(self):
        super().__init__()
        first = f"Answer **kindly**.\n\n<trigger_context>\n{json.dumps(ACTIVITY)}\n</trigger_context>"
        reminder = said("user", "Finish the plan.", actor="system")
        log = logged(said("user", first), said("assistant", "On it."), reminder, call("a"))
        self.events = [event.to_wire() for event in log]
        self.session, self.role = SESSION | {"status": "streaming"}, "owner"
        self.health |= {"webTools": {"search": False}, "codeExec": False, "codeExecReasonCode": "kvm-missing"}

    def answer(self, action):
        agent = SESSION | {"id": "g", "definition": definition().to_wire(), "accessRole": self.role}
        if action["_"] == "SaveAgentTool":
            raise Refusal("Gone", 410)
        if action["_"] == "StopSession":
            self.session = SESSION
        lists = {
            name: [] for name in ("agents", "sessions", "providers", "models", "runs", "tools", "invites")
        } | {"collaborators": [], "publicRead": True}
        found = {
            "session": self.session,
            "agent": agent,
            "triggerContext": TRIGGER,
            "events": self._after(action),
        }
        return lists | found | {"sessionId": "s", "agentId": "g", "stopped": True}


@pytest.fixture(scope="module")
def peer_and_site(tmp_path_factory):
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(old_server(StuckServer())) as peer,
    ):
        with ForkedProduct(
            tmp_path_factory.mktemp("other") / "data", env={"SEED_AGENT_SERVER_URL": peer.url}
        ) as site:
            yield peer, site
        assert "Traceback" not in site.stderr, site.stderr


@pytest.fixture
def open_as(peer_and_site, new_page, account):
    peer, site = peer_and_site

    def open_chat(role):
        peer.role = role
        chat = ChatPage(new_page(account, base_url=site.url), account, "s", "g")
        chat.url = routes.session_url(peer.url, "s", "g")
        return chat.open()

    return open_chat


def test_a_triggered_session_shows_its_context_and_stop_frees_it(open_as):
    chat = open_as("owner")
    card = chat.log.locator("[data-kind=trigger]")
    expect(card).to_contain_text("Triggered by a comment")
    expect(card.locator(".sa-markdown")).to_have_text("Answer kindly.")
    expect(chat.log).not_to_contain_text("trigger_context")
    expect(chat.log.locator("[data-kind=system]")).to_have_text("Finish the plan.")
    expect(chat.questions).to_have_count(0)
    regenerate = chat.replies.get_by_role("button", name="Regenerate")
    expect(regenerate).to_be_disabled()
    expect(regenerate).to_have_attribute("title", re.compile("cannot fork"))
    expect(chat.details_of(card)).to_contain_text("<trigger_context>")
    chat.page.keyboard.press("Escape")

    chat.page.get_by_role("button", name="Trigger: Comments").click()
    popover = chat.page.get_by_role("dialog", name="Trigger")
    expect(popover.get_by_role("link", name="Open the activity")).to_have_attribute(
        "href", re.compile(r"^http://127.0.0.1:\d+/hm/z6Mk/c1$")
    )
    popover.get_by_text("Event data").click()
    expect(popover).to_contain_text('"type": "comment"')
    chat.page.keyboard.press("Escape")

    expect(chat.tools).to_contain_text("Running…")
    chat.stop.click()
    expect(chat.stop).to_be_hidden()
    expect(chat.tools).to_contain_text("Interrupted")


def test_a_setting_that_cannot_be_changed_says_why(open_as):
    chat = open_as("reader")
    for name, reason in (("Thoroughness", "too old"), ("Model", "owner and writers")):
        chat.page.get_by_role("button", name=f"{name}:").click()
        expect(chat.page.get_by_role("combobox", name=name)).to_be_disabled()
        expect(chat.page.get_by_role("dialog", name=name)).to_contain_text(reason)
        chat.page.keyboard.press("Escape")
    expect(chat.title).not_to_be_editable()


def test_an_agents_tabs_say_what_the_server_lacks(peer_and_site, new_page, account):
    peer, site = peer_and_site
    peer.role = "owner"
    tab = ToolsTab(new_page(account, base_url=site.url)).open(peer.url, "g")
    expect(tab.page.get_by_text("speaks protocol 1, which has no MCP")).to_be_visible()
    expect(tab.page.get_by_role("button", name="Add server")).to_be_disabled()
    for grant, cure in (("Search the web", "SEED_AGENTS_SEARXNG_URL"), ("Execute code", "virtualisation")):
        expect(tab.row(grant)).to_contain_text(re.compile(f"Unavailable.*{cure}"))
        expect(tab.row(grant).get_by_role("switch")).to_have_css("filter", "grayscale(1)")
    tab.press("New tool")
    tab.fill(Name="count", Description="Counts.", Source="def main(input): pass")
    tab.press("Save tool")
    expect(tab.problem).to_contain_text("keeps them as published Seed documents")
    expect(tab.field("Source")).to_have_value("def main(input): pass")

    tab.page.goto(routes.agent_url(peer.url, "g", tab="collaborators"))
    expect(tab.page.get_by_role("switch", name="Public read")).to_be_checked()
    expect(tab.page.get_by_role("switch", name="Public chat")).to_be_disabled()
    expect(tab.row("Public chat")).to_contain_text("too old for public chat")
    tab.page.get_by_role("link", name="Cost").click()
    expect(tab.page.get_by_text("This server does not add up costs")).to_be_visible()
