"""The four grants that have a switch, and what keeps a server from honouring one."""

from seed_agents.protocol.health import Health
from seed_agents.protocol.records import ToolInfo
from seed_agents.protocol.tools import GRANTS, grants_of
from seed_agents.protocol.tools.grants import WITH_SEARCH
from seed_agents_ui.tools.views import Caveat, GrantView

SWITCHES = (
    GrantView("search", "Search Seed content", "Find documents on the Seed network.", "search"),
    GrantView("web_search", "Search the web", "Look things up with a search engine.", "globe"),
    GrantView("execute", "Execute code", "Run programs and custom tools in a sandbox.", "square-terminal"),
    GrantView(
        "publish",
        "Publish Seed content",
        "Sign public documents, comments and files. Private memory is always writable.",
        "send",
    ),
)
RUNTIMES = {"python": "Python", "typescript": "TypeScript", "ts": "TypeScript", "shell": "Shell"}

_UNAVAILABLE = "Unavailable"
_CURES = {
    "config-disabled": "The server's operator can turn it on with SEED_AGENTS_EXEC_BACKEND.",
    "unsupported-platform": "Move the agent to a server on another system to run code.",
    "whp-disabled": "Turn on Windows Hypervisor Platform in Windows Features, then restart that computer.",
    "kvm-missing": "Turn on virtualisation in that computer's firmware, so that it has /dev/kvm.",
    "kvm-forbidden": "Add the server's user to the kvm group, then log in again and restart the server.",
}


def with_grant(stored: list[str] | None, grant: str, on: bool) -> list[str] | None:
    """Old names become the present ones. Those that mean nothing here may to the server, and stay."""
    dropped = {grant, *WITH_SEARCH} if grant == "search" and not on else {grant}
    if stored is None:
        return None if on else [name for name in GRANTS if name not in dropped]
    names = (next(iter(grants_of([name])), name) for name in stored)
    return [name for name in dict.fromkeys(names) if name not in dropped] + [grant] * on


def caveats(health: Health) -> dict[str, Caveat]:
    found = dict.fromkeys((switch.name for switch in SWITCHES), Caveat())
    if health.web_tools and health.web_tools.search is False:
        found["web_search"] = Caveat(
            _UNAVAILABLE,
            "This server has no search engine. Its operator can name one in SEED_AGENTS_SEARXNG_URL, "
            "and must leave SEED_AGENTS_WEB_SEARCH on.",
        )
    if health.code_exec is False:
        found["execute"] = Caveat(_UNAVAILABLE, _code_help(health))
    elif health.code_exec_reason:
        found["execute"] = Caveat("Limited", health.code_exec_reason)
    return found


def lacks_runtime(health: Health, runtime: str) -> bool:
    """A server that lists none is taken to have them all."""
    listed = health.code_exec_runtimes
    return bool(listed) and {"typescript": "ts"}.get(runtime, runtime) not in listed


def custom_caveat(tool: ToolInfo, health: Health, stored: list[str] | None) -> Caveat:
    if health.code_exec is False:
        return Caveat(_UNAVAILABLE, "This server cannot run code. See Execute code, above.")
    if lacks_runtime(health, runtime := tool.runtime or ""):
        return Caveat(
            _UNAVAILABLE, f"This server cannot run {RUNTIMES.get(runtime, runtime)}. See Execute code, above."
        )
    if "execute" not in grants_of(stored):
        return Caveat("Off", "The agent can call it once Execute code is on.")
    return Caveat()


def _code_help(health: Health) -> str:
    reason = (health.code_exec_reason or "This server cannot run code").rstrip(".")
    # A reason that names a setting has its cure in it.
    cure = "" if "SEED_AGENTS_" in reason else _CURES.get(health.code_exec_reason_code or "", "")
    return f"{reason}. {cure}".strip()
