"""The site's URLs, which are those of Seed's own web app."""

from urllib.parse import quote, urlencode

INDEX = "/hm/agents"
SETTINGS = f"{INDEX}/settings"
IMPORT = f"{INDEX}/import"
GATEWAY = f"{INDEX}/gateway"
SEARCH = f"{INDEX}/search"
MODELS = f"{SETTINGS}/models"
PROJECT = f"{SETTINGS}/project"
NEW_PROJECT = f"{PROJECT}#new-project"
AGENTS = "/agents"
NEW_TEAM = f"{AGENTS}#new-team"
SERVER = f"{INDEX}/server"
# Each [name] becomes a var of the root state, which no state of a host app may then have.
AGENT = f"{INDEX}/agent/[sa_agent]"
SESSION = f"{INDEX}/session/[sa_session]"
PANEL = f"{INDEX}/panel"
PANEL_SESSION = f"{PANEL}/session/[sa_session]"
PANEL_SEARCH = f"{PANEL}/search"
AGENT_TABS = ("sessions", "triggers", "memory", "tools", "prompt", "collaborators", "cost", "settings")


def server_page_url(server_url: str) -> str:
    return f"{SERVER}?{urlencode({'url': server_url})}"


def space_url(link: str) -> str:
    """Puts a space in play in the tab that opens it. An empty `link` takes it out again."""
    return f"{INDEX}?{urlencode({'space': link})}"


def search_url(query: str) -> str:
    return f"{SEARCH}?{urlencode({'q': query})}"


def agent_url(server_url: str, agent_id: str, **query: str) -> str:
    """`query` may hold a `tab`, and that tab's `trigger` or `file`."""
    return _fill(AGENT, agent_id, server=server_url, **query)


def session_url(server_url: str, session_id: str, agent_id: str) -> str:
    return _fill(SESSION, session_id, server=server_url, agent=agent_id)


def _fill(route: str, record_id: str, **query: str) -> str:
    return f"{route.partition('[')[0]}{quote(record_id, safe='')}?{urlencode(query)}"
