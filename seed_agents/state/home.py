"""The index, a server's page and the panel: a new chat and the recent ones, or a first run's next step."""

from contextlib import suppress
from typing import Literal

import reflex as rx

from seed_agents.client import SeedAgentsError
from seed_agents.protocol.ids import id_in_link
from seed_agents.state import routes
from seed_agents.state.carrying import awaited, carries
from seed_agents.state.directory import views
from seed_agents.state.directory.feed import ServerFeed
from seed_agents.state.directory.live import follow, server_feeds
from seed_agents.state.directory.window import PAGE_SIZE, behind
from seed_agents.state.handlers import publish, route_is, route_query, route_server
from seed_agents.state.long_lists import LongList, rows_in
from seed_agents.state.projects.choice import stored_choice
from seed_agents.state.projects.places import chosen_among
from seed_agents_ui.agents.avatar import AgentView
from seed_agents_ui.servers import ServerView
from seed_agents_ui.sessions import SessionView

Stage = Literal["loading", "no_server", "unavailable", "not_admitted", "no_provider", "no_agent", "ready"]

_LONGEST_ID = 256
_MISSING = "The agent that this panel was opened for is gone, or is not shared with you."


@carries("page", "agent", "only", "_rows", "_opened_with")
@awaited("stage", until=lambda state: state.stage not in ("loading", "unavailable"))
class HomeState(rx.State):
    page: rx.Field[str] = rx.field("")
    """The route that the other vars describe. They outlive a page."""
    stage: rx.Field[Stage] = rx.field("loading")
    problem: rx.Field[str] = rx.field("")
    not_admitted: rx.Field[str] = rx.field("")
    server: rx.Field[ServerView] = rx.field(default_factory=ServerView)
    """Where a provider or an agent is added."""
    agents: rx.Field[list[AgentView]] = rx.field(default_factory=list)
    """A shortlist."""
    more_agents: rx.Field[int] = rx.field(0)
    agent: rx.Field[AgentView] = rx.field(default_factory=AgentView)
    """Whom a new chat is with."""
    only: rx.Field[AgentView] = rx.field(default_factory=AgentView)
    """The one agent whose chats are listed, if the panel's address names one."""
    missing: rx.Field[str] = rx.field("")
    """Why it names one in vain."""
    sessions_held: rx.Field[list[SessionView]] = rx.field(default_factory=list)
    sessions_now: rx.Field[list[SessionView | int]] = rx.field(default_factory=list)
    has_more: rx.Field[bool] = rx.field(False)
    loading_more: rx.Field[bool] = rx.field(False)
    _rows: int = PAGE_SIZE
    _project_key: str = ""
    _opened_with: str = ""
    """The first agent that the panel's address named. It may be in no list, and must outlast the filter."""

    @rx.event(background=True)
    async def watch(self) -> None:
        if (self.page, self.only.id) != (self._route(), self._named_agent()):
            await publish(self, _rows=PAGE_SIZE)
        opened_with = self._opened_with or self._named_agent()
        await publish(self, _project_key=await stored_choice(self), _opened_with=opened_with)
        await follow(self, self._show)

    @rx.event
    def choose_agent(self, href: str) -> None:
        for agent in self.get_value("agents"):
            if agent.href == href and agent.can_chat:
                self.agent = agent

    @rx.event(background=True)
    async def choose_among_all(self, href: str) -> None:
        """The agent may not be on the shortlist yet."""
        with suppress(SeedAgentsError):
            async with server_feeds(self) as feeds:
                for agent in views.agent_views(feeds):
                    if agent.href == href and agent.can_chat:
                        await publish(self, agent=agent)
                        await self._show(feeds)

    @rx.event(background=True)
    async def load_more(self) -> None:
        with suppress(SeedAgentsError):
            async with server_feeds(self) as feeds:
                await publish(self, _rows=len(rows_in(self, "sessions")) + PAGE_SIZE)
                await self._show(feeds)

    def _route(self) -> str:
        return next((each for each in (routes.SERVER, routes.PANEL) if route_is(self, each)), routes.INDEX)

    def _named_agent(self) -> str:
        named = id_in_link(route_query(self, "agent"))[:_LONGEST_ID]
        return named if self._route() == routes.PANEL else ""

    async def _show(self, feeds: list[ServerFeed]) -> None:
        # The panel has no switcher, so it lists every project's chats.
        project = None if self._route() == routes.PANEL else chosen_among(feeds, self._project_key)
        if self._route() == routes.SERVER:
            feeds = views.at(route_server(self), feeds)
        agents, named = views.agent_views(feeds), self._named_agent()
        only = _agent_named(named, views.at(route_server(self), feeds) or feeds, agents)
        if self._route() == routes.PANEL and self._opened_with != named:
            _agent_named(self._opened_with, feeds, agents)
        working = [feed for feed in feeds if not feed.problem]
        unsettled = [feed for feed in working if not feed.is_settled]
        if named and not only.id and unsettled:
            return
        listing = views.at(only.server_url, feeds) if only.id else feeds
        windows = {feed: feed.windows(only.id, views.project_on(feed, project)) for feed in listing}
        # A server that is down is read as deep as the others when it is back.
        short = behind([window for own in windows.values() for window in own], self._rows)
        live = [(feed, window) for feed in working for window in windows.get(feed, ())]
        loading = {feed for feed, own in live if any(own is window for window in short)}
        for feed in loading:
            feed.read_sessions_down_to(self._rows, only.id, views.project_on(feed, project))
        if not self.agent.id and any(feed.server.published for feed in unsettled):
            return  # Or whichever agent came first would be offered in place of the space's default.
        sessions = views.session_views(listing, self._rows + 1, only.id, project)
        stage = _stage(feeds)
        offered = _agent_to_offer([only] if only.id else agents, self.agent, sessions, feeds)
        listed = views.shortlist(agents, feeds, {offered.id, only.id})
        await publish(
            self,
            page=self._route(),
            stage=stage,
            problem=" ".join(feed.problem for feed in feeds if feed.problem),
            server=views.server_view(max(feeds, key=_readiness)) if feeds else ServerView(),
            not_admitted=next((feed.not_admitted for feed in feeds if feed.not_admitted), ""),
            agents=listed,
            more_agents=views.count_left_out(agents, listed),
            agent=offered,
            only=only,
            missing=_MISSING if named and not only.id and stage != "unavailable" else "",
            sessions=LongList(sessions[: self._rows]),
            has_more=len(sessions) > self._rows or any(window.cursor for _, window in live),
            loading_more=bool(loading),
        )


def _agent_named(agent_id: str, feeds: list[ServerFeed], agents: list[AgentView]) -> AgentView:
    urls = [feed.server.url for feed in feeds]
    found = next((each for each in agents if each.id == agent_id and each.server_url in urls), AgentView())
    if agent_id and not found.id:
        for feed in feeds:
            if feed.loaded:
                feed.look_for(agent_id)
    return found


def _readiness(feed: ServerFeed) -> tuple[bool, ...]:
    return feed.loaded and not feed.problem, not feed.not_admitted, feed.server.is_default


def _stage(feeds: list[ServerFeed]) -> Stage:
    if not feeds:
        return "no_server"
    answering = [feed for feed in feeds if feed.loaded]
    if not answering:
        return "unavailable" if all(feed.problem for feed in feeds) else "loading"
    if any(feed.agents for feed in answering):
        return "ready"
    if all(feed.not_admitted for feed in answering):
        return "not_admitted"
    return "no_agent" if any(feed.providers for feed in answering) else "no_provider"


def _agent_to_offer(
    agents: list[AgentView], current: AgentView, sessions: list[SessionView], feeds: list[ServerFeed]
) -> AgentView:
    """The one chosen, so that a draft keeps its recipient; else the space's; else the one last talked to."""
    published = [
        routes.agent_url(feed.server.url, agent.id) for feed in feeds for agent in feed.published_agents
    ]
    for_roles = {agent.href for agent in agents if agent.is_built_in}
    by_href = {agent.href: agent for agent in agents if agent.can_chat}
    latest = sorted([*(session.agent_href for session in sessions), *by_href], key=for_roles.__contains__)
    return next(
        (by_href[href] for href in (current.href, *published, *latest) if href in by_href),
        AgentView(),
    )
