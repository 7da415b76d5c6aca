"""Feeds as the view models that components take."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import lru_cache
from heapq import nlargest

from seed_agents.client import SeedAgentsError, ServerAddress
from seed_agents.protocol.records import AgentInfo, SessionInfo
from seed_agents.state import routes
from seed_agents.state.directory.feed import ServerFeed
from seed_agents.state.directory.window import newest
from seed_agents.state.wording import UNTITLED_CHAT, dotted
from seed_agents_ui.agents.avatar import AgentView, agent_color
from seed_agents_ui.projects import ProjectView
from seed_agents_ui.servers import ServerView
from seed_agents_ui.sessions import SessionView

SHORTLIST = 12
_LONGEST_VERSION = 40
_agent_url = lru_cache(8192)(routes.agent_url)
"""Each change of a chat goes through every agent, and quoting is most of what that costs."""


def at(url: str, feeds: list[ServerFeed]) -> list[ServerFeed]:
    with suppress(SeedAgentsError):
        address = ServerAddress.parse(url)
        return [feed for feed in feeds if feed.server.address.is_same_as(address)]
    return []


def agent_view(
    server_url: str, agent: AgentInfo, server_label: str = "", has_namesake: bool = False
) -> AgentView:
    return AgentView(
        id=agent.id,
        server_url=server_url,
        name=agent.definition.name,
        model=agent.definition.model,
        color=agent_color(agent.id),
        href=_agent_url(server_url, agent.id),
        can_chat=agent.can_chat,
        server_label=server_label,
        has_namesake=has_namesake,
        is_built_in=agent.definition.hosts_roles,
    )


def agent_views(feeds: list[ServerFeed]) -> list[AgentView]:
    """By name: an order that does not shift under the pointer whenever an agent is busy."""
    servers_with = Counter(
        name for feed in feeds for name in {each.definition.name.casefold() for each in feed.agents.values()}
    )
    views = [
        agent_view(
            feed.server.url,
            agent,
            server_label=feed.server.label if len(feeds) > 1 else "",
            has_namesake=servers_with[agent.definition.name.casefold()] > 1,
        )
        for feed in feeds
        for agent in feed.agents.values()
    ]
    return sorted(views, key=name_order)


def name_order(view: AgentView) -> tuple[bool, str, str, str]:
    return view.is_built_in, view.name.casefold(), view.server_url, view.id


def shortlist(
    views: list[AgentView], feeds: list[ServerFeed], wanted_ids: Collection[str]
) -> list[AgentView]:
    """Those wanted, a space's, and then those last used or changed. They keep their order."""
    used = {agent.id: agent.updated_at for feed in feeds for agent in feed.agents.values()}
    for session in (each for feed in feeds for each in feed.sessions.sessions.values()):
        used[session.agent_id] = max(used.get(session.agent_id, 0), session.updated_at)
    published = {agent.id for feed in feeds for agent in feed.published_agents}
    own = (view for view in views if not view.is_built_in or view.id in wanted_ids)
    best = nlargest(
        SHORTLIST, own, key=lambda view: (view.id in wanted_ids, view.id in published, used[view.id])
    )
    return sorted(best, key=name_order)


def count_left_out(views: list[AgentView], listed: list[AgentView]) -> int:
    return sum(not view.is_built_in for view in views) - sum(not view.is_built_in for view in listed)


def status_of(session: SessionInfo) -> str:
    return "waiting" if session.waiting_on_person else session.status


def replied_at(session: SessionInfo) -> int:
    """0 unless the last message is the agent's."""
    activity = session.activity
    return activity.message_at or 0 if activity and activity.message_from == "agent" else 0


def session_view(server_url: str, session: SessionInfo, agent: AgentInfo | None) -> SessionView:
    return SessionView(
        id=session.id,
        title=session.title or UNTITLED_CHAT,
        description=session.description or "",
        status=status_of(session),
        updated_at=session.updated_at,
        agent_name=agent.definition.name if agent else "",
        agent_color=agent_color(session.agent_id),
        agent_href=routes.agent_url(server_url, session.agent_id),
        href=routes.session_url(server_url, session.id, session.agent_id),
        replied_at=replied_at(session),
    )


def project_on(feed: ServerFeed, project: ProjectView | None) -> str:
    """A project narrows the chats of its own server, and of no other."""
    return project.id if project and project.server_url == feed.server.url else ""


def session_views(
    feeds: list[ServerFeed], count: int, agent_id: str = "", project: ProjectView | None = None
) -> list[SessionView]:
    windows = {feed: feed.windows(agent_id, project_on(feed, project)) for feed in feeds}
    owners = [feed for feed in feeds for _ in windows[feed]]
    agents = {feed: feed.agents for feed in feeds}
    return [
        session_view(owners[index].server.url, session, agents[owners[index]].get(session.agent_id))
        for index, session in newest([window for feed in feeds for window in windows[feed]], count)
    ]


def server_view(feed: ServerFeed) -> ServerView:
    server = feed.server
    return ServerView(
        url=server.url,
        label=server.label,
        status="unreachable" if feed.problem else "online" if feed.loaded else "checking",
        href=routes.server_page_url(server.url),
        detail=feed.problem or dotted(*_facts(feed)),
        is_embedded=server.is_embedded,
        is_default=server.is_default,
        is_removable=server.is_personal,
        is_saved=not server.is_passing,
        admits=not feed.not_admitted,
    )


def _facts(feed: ServerFeed) -> Iterator[str]:
    yield feed.server.url
    if not feed.server.address.can_carry_secrets:
        yield "not encrypted"
    if health := feed.health:
        if health.version:
            yield f"version {health.version[:_LONGEST_VERSION]}"
        yield f"protocol {health.protocol}"
