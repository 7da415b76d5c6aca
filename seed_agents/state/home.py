"""The index, and a server's page: a new chat above the recent ones, or the next step on a first run."""

from contextlib import suppress
from typing import Literal

import reflex as rx

from seed_agents.client import SeedAgentsError, ServerAddress
from seed_agents.state import routes
from seed_agents.state.directory import views
from seed_agents.state.directory.feed import ServerFeed
from seed_agents.state.directory.live import follow, server_feeds
from seed_agents.state.directory.window import PAGE_SIZE, behind
from seed_agents.state.handlers import publish, route_is, route_server
from seed_agents_ui.agents.avatar import AgentView
from seed_agents_ui.servers import ServerView
from seed_agents_ui.sessions import SessionView

Stage = Literal["loading", "no_server", "unavailable", "no_provider", "no_agent", "ready"]


class HomeState(rx.State):
    page: rx.Field[str] = rx.field("")
    """The route that the other vars describe. They outlive a page."""
    stage: rx.Field[Stage] = rx.field("loading")
    problem: rx.Field[str] = rx.field("")
    server: rx.Field[ServerView] = rx.field(default_factory=ServerView)
    """Where a provider or an agent is added."""
    agents: rx.Field[list[AgentView]] = rx.field(default_factory=list)
    agent: rx.Field[AgentView] = rx.field(default_factory=AgentView)
    """Whom a new chat is with."""
    sessions: rx.Field[list[SessionView]] = rx.field(default_factory=list)
    has_more: rx.Field[bool] = rx.field(False)
    loading_more: rx.Field[bool] = rx.field(False)
    _rows: int = PAGE_SIZE

    @rx.event(background=True)
    async def watch(self) -> None:
        if self.page != self._route():
            await publish(self, _rows=PAGE_SIZE)
        await follow(self, self._show)

    @rx.event
    def choose_agent(self, href: str) -> None:
        for agent in self.get_value("agents"):
            if agent.href == href and agent.can_chat:
                self.agent = agent

    @rx.event(background=True)
    async def load_more(self) -> None:
        with suppress(SeedAgentsError):
            async with server_feeds(self) as feeds:
                await publish(self, _rows=len(self.sessions) + PAGE_SIZE)
                await self._show(feeds)

    def _route(self) -> str:
        return routes.SERVER if route_is(self, routes.SERVER) else routes.INDEX

    async def _show(self, feeds: list[ServerFeed]) -> None:
        if self._route() == routes.SERVER:
            feeds = _at(route_server(self), feeds)
        working = [feed for feed in feeds if not feed.problem]
        # A server that is down is read as deep as the others when it is back.
        short = behind([window for feed in feeds for window in feed.windows], self._rows)
        loading = [feed for feed in working if any(own is window for own in feed.windows for window in short)]
        for feed in loading:
            feed.read_sessions_down_to(self._rows)
        if not self.agent.id and any(feed.server.published and not feed.is_settled for feed in working):
            return  # Or whichever agent came first would be offered in place of the space's default.
        agents, sessions = views.agent_views(feeds), views.session_views(feeds, self._rows + 1)
        stage = _stage(feeds)
        await publish(
            self,
            page=self._route(),
            stage=stage,
            problem=" ".join(feed.problem for feed in feeds if feed.problem),
            server=views.server_view(max(feeds, key=_readiness)) if feeds else ServerView(),
            agents=agents,
            agent=_agent_to_offer(agents, self.agent, sessions, feeds),
            sessions=sessions[: self._rows],
            has_more=len(sessions) > self._rows
            or any(window.cursor for feed in working for window in feed.windows),
            loading_more=bool(loading),
        )


def _at(url: str, feeds: list[ServerFeed]) -> list[ServerFeed]:
    with suppress(SeedAgentsError):
        address = ServerAddress.parse(url)
        return [feed for feed in feeds if feed.server.address.is_same_as(address)]
    return []


def _readiness(feed: ServerFeed) -> tuple[bool, ...]:
    return feed.loaded and not feed.problem, feed.server.is_default


def _stage(feeds: list[ServerFeed]) -> Stage:
    if not feeds:
        return "no_server"
    answering = [feed for feed in feeds if feed.loaded]
    if not answering:
        return "unavailable" if all(feed.problem for feed in feeds) else "loading"
    if any(feed.agents for feed in answering):
        return "ready"
    return "no_agent" if any(feed.providers for feed in answering) else "no_provider"


def _agent_to_offer(
    agents: list[AgentView], current: AgentView, sessions: list[SessionView], feeds: list[ServerFeed]
) -> AgentView:
    """The one chosen, so that a draft keeps its recipient; else the space's; else the one last talked to."""
    published = [
        routes.agent_url(feed.server.url, agent.id) for feed in feeds for agent in feed.published_agents
    ]
    latest = [session.agent_href for session in sessions[:1]]
    by_href = {agent.href: agent for agent in agents if agent.can_chat}
    return next(
        (by_href[href] for href in (current.href, *published, *latest, *by_href) if href in by_href),
        AgentView(),
    )
