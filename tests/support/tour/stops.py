"""Every screen, tab, dialog and menu. A stop works alone, and those of one page stand together for speed."""

from functools import partial

from seed_agents.accounts import paths
from seed_agents.protocol.actions import LONGEST_QUERY, QUERY_TOO_LONG
from seed_agents.state.routes import (
    AGENTS,
    GATEWAY,
    IMPORT,
    INDEX,
    MODELS,
    PANEL,
    PANEL_SEARCH,
    PROJECT,
    SEARCH,
    SERVER,
    SETTINGS,
    search_url,
)
from tests.support.tour.guide import Stop, choose_file, click, hit, press, type_in, write

pick = partial(press, role="menuitem")
tab = partial(press, role="tab")


def _at(address, *stops, **options):
    """Each of `stops` is a name, the text that shows, and the steps that lead there."""
    return [Stop(name, address, sees, steps, **options) for name, sees, *steps in stops]


def _add_a_server_that_is_down(guide):
    guide.page.get_by_role("region", name="Agent Servers").get_by_text("Built-in server").wait_for()
    if guide.page.get_by_role("button", name="Make default").count():
        return
    for step in (write("Server address", "{nowhere}"), press("Add server"), press("Add it anyway")):
        step(guide)
    guide.page.get_by_role("button", name="Make default").wait_for()


def _sign_in_elsewhere(guide):
    with guide.page.context.browser.new_context() as elsewhere:
        guide.world.accounts["owner"].sign_in(elsewhere, guide.world.product.url)


def _to_sign_ins(guide):
    guide.navigate(SETTINGS)
    guide.page.get_by_role("button", name="Sign out everywhere else").focus()


def _see_the_page_named(guide):
    """Other chats are waiting, so the tab's title has a mark that is no part of the page's name."""
    panel = guide.page.frame_locator(".sa-dock iframe")
    panel.get_by_role("button", name="Page Search for the docs site").wait_for()


def _lose_the_connection(guide):
    """The socket's client hangs up when told that it is offline, and each new socket closes when used."""
    guide.page.evaluate("""() => {
        WebSocket.prototype.send = function () { this.close(); };
        dispatchEvent(new Event("offline"));
    }""")


def _refuse_the_clipboard(guide):
    guide.page.evaluate("() => { navigator.clipboard.writeText = () => Promise.reject(new Error()); }")


def _see_the_embedded_panel(guide):
    guide.page.frame_locator("seed-agents iframe").get_by_text("How can we help?").wait_for()


def _with_a_server_down(name, address, sees, *steps):
    def go(guide):
        guide.navigate(address)

    return Stop(name, SETTINGS, sees, [_add_a_server_that_is_down, go, *steps])


_CONSENT = f"{paths.CONSENT}?host={{origin}}"
_PROVIDERS = press("Model providers")
_AGENT_FILE = "The agent’s file"
_PALETTE = hit("Control+k")

_SIGNED_OUT = [
    *_at(
        INDEX,
        ("sign-in", "No email and no password"),
        ("sign-in-new-account", "Download", press("Create account")),
        ("sign-in-key-file", "Only if the file has one", tab("Key file")),
        (
            "sign-in-refused",
            "is not a recovery word",
            tab("Recovery words"),
            write("Recovery words", "a b"),
            press("Sign in"),
        ),
        who=None,
    ),
    Stop("panel-signed-out", PANEL, "How can we help?", who=None),
    Stop("consent-signed-out", _CONSENT, "To use the assistant on", who=None),
]

_EMPTY = [
    *_at(
        INDEX,
        ("first-run", "Connect a model to begin"),
        ("first-provider", "Save provider", click("OpenAI")),
        ("first-agent", "provider", press("New agent")),
        who="newcomer",
    ),
    Stop("gateway-empty", GATEWAY, "No channels yet", who="newcomer"),
    Stop("roster-empty", AGENTS, "No named agents yet", who="newcomer"),
]

_AS_A_READER = [
    *_at(
        INDEX,
        ("invitation", "Accept"),
        ("agent-finder", "Report 2024 Q1", press("Find an agent")),
        who="reader",
    ),
    Stop("chat-read-only", "{notes}", "Upgrading", who="reader"),
    Stop("agent-read-only", "{planner}&tab=settings", "Only the agent’s owner and writers", who="reader"),
]

_HOME = [
    *_at(
        INDEX,
        ("home", "Recent chats"),
        ("agents-menu", "Researcher", press("Agents")),
        ("servers-menu", "Manage Agent Servers", press("Servers")),
        ("account-menu", "Sign out", press("Account:")),
        ("project-menu", "Project settings", press("Project:")),
        ("team-menu", "delivery", press("No team")),
        ("create-agent", "System prompt", press("New agent")),
        ("providers", "Scripted", _PROVIDERS),
        ("provider-edit", "Save provider", _PROVIDERS, press("Edit Scripted")),
        ("provider-remove", "Remove Scripted?", _PROVIDERS, press("Remove Scripted")),
        ("palette", "Enter to open", _PALETTE),
        ("palette-found", "Enter to open", _PALETTE, type_in("release")),
        ("palette-nothing", "Nothing matches", _PALETTE, type_in("zzz")),
        ("shortcuts", "Use single keys", _PALETTE, type_in("keyboard shortcuts\n")),
    ),
    Stop("sidebar-drawer", INDEX, "Model providers", [press("Show sidebar")], narrow=True),
    *_at(
        "{server}",
        ("server", "Recent chats"),
        ("accounts", "New Account", press("Accounts")),
        ("account-new", "Create account", press("Accounts"), press("New Account")),
        ("account-import", "Import account", press("Accounts"), press("Import")),
        ("account-edit", "Save and publish", press("Accounts"), press("Edit Release notes")),
        ("account-delete", "Delete Release notes?", press("Accounts"), press("Delete Release notes")),
    ),
    Stop("search-empty", SEARCH, "Search your chats"),
    Stop("search", search_url("release"), "Draft the"),
    Stop("search-nothing", search_url("zzz"), "Nothing found"),
    Stop("search-refused", search_url("release " * LONGEST_QUERY), QUERY_TOO_LONG),
    Stop("search-brief", search_url("assess"), "Brief from Researcher"),
    Stop("chat-subagent", search_url("assess"), "Parent chat", [click("Postgres full-text search")]),
    Stop("server-unnamed", SERVER, "This link names no server"),
    Stop("not-found", f"{INDEX}/nothing-here", "Page not found"),
]

_CHATS = [
    *_at(
        "{plan}",
        ("chat", "nothing new to run"),
        ("run-activity", "finished", press("Activity")),
        ("run-timeline", "Waiting for children", press("Timeline")),
        ("chat-menu", "Copy URL", press("Chat menu")),
        ("chat-delete", "Delete this chat?", press("Chat menu"), pick("Delete")),
        ("chat-model", "Model", press("Model:")),
        ("chat-thoroughness", "Thoroughness", press("Thoroughness:")),
        ("chat-prompt", "Your surroundings", press("System prompt")),
        ("message-details", "Details", press("Message details")),
    ),
    *_at(
        "{notes}",
        ("chat-markdown", "Announcement"),
        ("chat-edit", "Send in a fork", press("Edit and resend")),
        ("chat-forks", "Fork 1: ", press("Forks:")),
        (
            "tool-rows",
            "Staging is healthy",
            click("Reasoning"),
            click("changes/2.4.md"),
            click("checklist.md"),
        ),
    ),
    *_at(
        "{waiting}",
        ("chat-waiting", "Roll out to production?"),
        ("run-payload", "Remove payload", press("Add payload")),
    ),
    Stop("chat-versions", "{fork}", "Version 2 / 2"),
    Stop("chat-approval", "{approval}", "Approve this call"),
    Stop("chat-failed", "{failed}", "longer than this model"),
    Stop("chat-moved", "{moved}", "This week’s tickets"),
    Stop("chat-continued", "{successor}", "Three tickets are open"),
    *_at(
        "{triggered}",
        ("chat-triggered", "on a timeout"),
        ("trigger-badge", "Failed build", press("Trigger:")),
    ),
    *_at(
        "{blank}",
        ("chat-empty", "No messages yet"),
        ("wrench", "word_count", press("Run a tool")),
        ("wrench-form", "Counts the words", press("Run a tool"), click("word_count")),
        ("slash-menu", "/team", write("Message", "/")),
    ),
    Stop("chat-missing", "{lost_chat}", "Chat not found"),
]

_AGENT = [
    Stop("agent-sessions", "{planner}&tab=sessions", "Release notes for 2.4"),
    Stop("agent-triggers", "{planner}&tab=triggers", "Morning digest"),
    Stop("trigger-new", "{planner}&tab=triggers&trigger=new", "It is on as soon as"),
    *_at(
        "{planner}&tab=triggers&trigger={webhook}",
        ("trigger", "The latest firings"),
        ("trigger-delete", "Cancel", press("Delete")),
    ),
    *_at(
        "{planner}&tab=memory",
        ("agent-memory", "No file open"),
        ("memory-new-file", "Cancel", press("New file")),
        ("memory-download", "Cancel", press("Download from a URL")),
    ),
    Stop("memory-picture", "{planner}&tab=memory&file=briefs/banner.png", "banner.png"),
    *_at(
        "{planner}&tab=memory&file=checklist.md",
        ("memory-file", "Staging is healthy"),
        ("memory-publish", "Cancel", press("Publish to IPFS")),
        ("memory-delete", "Cancel", press("Delete")),
    ),
    *_at(
        "{planner}&tab=tools",
        ("agent-tools", "word_count"),
        ("tool-contract", "Input", press("Contract of ")),
        ("tool-edit", "Save tool", press("Edit word_count")),
        ("tool-delete", "Delete word_count?", press("Delete word_count")),
        ("mcp-add", "Connect", press("Add server")),
        ("mcp-edit", "Stored encrypted", press("Edit wiki")),
        ("author-menu", "Release notes", press("Grant")),
    ),
    Stop("agent-cost", "{planner}&tab=cost", "by model"),
    Stop("agent-prompt", "{planner}&tab=prompt", "You plan releases"),
    *_at(
        "{planner}&tab=collaborators",
        ("agent-collaborators", "Save limits"),
        ("collaborator-remove", "They lose their role", press("Remove ")),
        ("space-replace", "Replace your space’s server?", press("Publish")),
    ),
    *_at(
        "{planner}&tab=settings",
        ("agent-settings", "Name and model"),
        ("agent-delete", "Delete Release planner?", press("Delete…")),
    ),
    *_at(
        IMPORT,
        ("import", "From an exported file"),
        ("import-refused", "not an exported agent", choose_file(_AGENT_FILE, lambda _: b"{}")),
        ("import-preview", "Morning digest", choose_file(_AGENT_FILE, lambda guide: guide.world.agent_file)),
    ),
    Stop("triggers-empty", "{triage}&tab=triggers", "No triggers yet"),
    Stop("memory-empty", "{triage}&tab=memory", "No files yet"),
    Stop("agent-missing", "{lost_agent}", "This agent cannot be opened"),
]

_SETTINGS = [
    Stop("roster", AGENTS, "Review the release notes"),
    *_at(MODELS, ("models", "Per-agent"), ("profile-new", "Save profile", press("New profile"))),
    Stop("project", PROJECT, "Settings file"),
    *_at(
        GATEWAY,
        ("gateway", "KakaoTalk"),
        ("channel-bind", "Credential", press("Bind channel")),
        ("channel-unbind", "stops answering there", press("Unbind ")),
    ),
    Stop("settings", SETTINGS, "Agent Servers"),
    Stop("sign-ins", INDEX, "Sign out everywhere else", [_sign_in_elsewhere, _to_sign_ins]),
    Stop(
        "sign-ins-end", INDEX, "Sign out everywhere else?", [_sign_in_elsewhere, _to_sign_ins, hit("Enter")]
    ),
]

_FAILING = [
    Stop("server-unlisted", "{far_chat}", "not one of yours"),
    _with_a_server_down("settings-server-down", SETTINGS, "Make default"),
    _with_a_server_down("home-server-down", INDEX, "Trying again"),
    _with_a_server_down("search-server-down", search_url("release"), "Draft the"),
    _with_a_server_down("chat-unreachable", "{far_chat}", "Server unreachable"),
    _with_a_server_down("agent-unreachable", "{far_agent}", "Server unreachable"),
    _with_a_server_down(
        "agent-move", "{planner}&tab=settings", "Chats do not move", press("Move to…"), hit("Enter")
    ),
    Stop(
        "copy-refused",
        "{plan}",
        "Not copied",
        [_refuse_the_clipboard, press("Chat menu"), pick("Copy URL")],
        apart=True,
    ),
    Stop("connection-lost", "{plan}", "Connection lost", [_lose_the_connection], apart=True),
]

_PANEL = [
    Stop("dock", "{plan}", "nothing new to run", [press("Assistant panel"), _see_the_page_named]),
    *_at(PANEL, ("panel", "Recent chats"), ("panel-filter", "Researcher", press("All agents"))),
    Stop("panel-palette", PANEL, "Enter to open", [_PALETTE]),
    Stop("panel-search", f"{PANEL_SEARCH}?q=release", "Draft the"),
    Stop("panel-chat", "{plan_in_panel}", "nothing new to run"),
    Stop("panel-versions", "{fork_in_panel}", "Version 2 / 2"),
    Stop("panel-approval", "{approval_in_panel}", "Approve this call"),
    Stop("consent", _CONSENT, "Use your account on this site?"),
    Stop("consent-refused", paths.CONSENT, "That site cannot use your account"),
    *_at(
        "{host}",
        ("embed-launcher", "Planting a pear tree"),
        ("embed-open", "Planting a pear tree", press("Assistant"), _see_the_embedded_panel),
        apart=True,
    ),
]

STOPS = [*_SIGNED_OUT, *_EMPTY, *_AS_A_READER, *_HOME, *_CHATS, *_AGENT, *_SETTINGS, *_FAILING, *_PANEL]
