"""Feeds as the view models that components take."""

from seed_agents.protocol.records import AgentInfo, SessionInfo
from seed_agents.state import routes
from seed_agents.state.directory.feed import ServerFeed
from seed_agents.state.directory.window import merge
from seed_agents_ui.agents.avatar import AgentView, agent_color
from seed_agents_ui.servers import ServerView
from seed_agents_ui.sessions import SessionView


def agent_view(server_url: str, agent: AgentInfo) -> AgentView:
    return AgentView(
        id=agent.id,
        server_url=server_url,
        name=agent.definition.name,
        model=agent.definition.model,
        color=agent_color(agent.id),
        href=routes.agent_url(server_url, agent.id),
        can_chat=agent.can_chat,
    )


def agent_views(feeds: list[ServerFeed]) -> list[AgentView]:
    """By name: an order that does not shift under the pointer whenever an agent is busy."""
    views = [agent_view(feed.server.url, agent) for feed in feeds for agent in feed.agents.values()]
    return sorted(views, key=lambda view: (view.name.casefold(), view.id))


def status_of(session: SessionInfo) -> str:
    return "waiting" if session.waiting_on_person else session.status


def session_view(server_url: str, session: SessionInfo, agent: AgentInfo | None) -> SessionView:
    return SessionView(
        id=session.id,
        title=session.title or "New chat",
        description=session.description or "",
        status=status_of(session),
        updated_at=session.updated_at,
        agent_name=agent.definition.name if agent else "",
        agent_color=agent_color(session.agent_id),
        agent_href=routes.agent_url(server_url, session.agent_id),
        href=routes.session_url(server_url, session.id, session.agent_id),
    )


def session_views(feeds: list[ServerFeed], limit: int | None = None) -> list[SessionView]:
    # A server that is down cannot load more, so its horizon must not hide the others' sessions.
    feeds = [feed for feed in feeds if not (feed.problem and feed.sessions.cursor and len(feeds) > 1)]
    return [
        session_view(feeds[index].server.url, session, feeds[index].agents.get(session.agent_id))
        for index, session in merge([feed.sessions for feed in feeds])[:limit]
    ]


def server_view(feed: ServerFeed) -> ServerView:
    status = "unreachable" if feed.problem else "online" if feed.loaded else "checking"
    return ServerView(
        url=feed.server.url,
        label=feed.server.label,
        status=status,
        problem=feed.problem,
        is_embedded=feed.server.is_embedded,
    )
