"""The index and an agent's page: a new chat above the recent ones, or the next step on a first run."""

import asyncio
from typing import Literal

import reflex as rx

from seed_agents.client import SeedAgentsError
from seed_agents.state import routes
from seed_agents.state.connections import find_server
from seed_agents.state.directory import views
from seed_agents.state.directory.feed import ServerFeed
from seed_agents.state.directory.live import follow, server_feeds
from seed_agents.state.handlers import publish, route_id, route_server
from seed_agents_ui.agents.avatar import AgentView
from seed_agents_ui.sessions import SessionView

Stage = Literal["loading", "unavailable", "no_provider", "no_agent", "ready"]


class HomeState(rx.State):
    stage: rx.Field[Stage] = rx.field("loading")
    problem: rx.Field[str] = rx.field("")
    agent: rx.Field[AgentView] = rx.field(default_factory=AgentView)
    """Whom a new chat is with."""
    sessions: rx.Field[list[SessionView]] = rx.field(default_factory=list)
    sessions_loaded: rx.Field[bool] = rx.field(False)
    has_more: rx.Field[bool] = rx.field(False)
    loading_more: rx.Field[bool] = rx.field(False)
    shown_id: rx.Field[str] = rx.field("")
    """The end of the path that these vars describe. They outlive a page, so the next one checks this."""

    @rx.event(background=True)
    async def watch(self) -> None:
        await follow(self, self._show)

    @rx.event(background=True)
    async def choose_agent(self, href: str) -> None:
        async with server_feeds(self) as feeds:
            for agent in views.agent_views(feeds):
                if agent.href == href:
                    await publish(self, agent=agent)

    @rx.event(background=True)
    async def load_more(self) -> None:
        await publish(self, loading_more=True)
        try:
            async with server_feeds(self) as every_feed:
                feeds, agent_id = self._scope(every_feed)
                await asyncio.gather(*(feed.load_more(agent_id) for feed in feeds if not feed.problem))
        except SeedAgentsError as error:
            await publish(self, problem=str(error))
        finally:
            await publish(self, loading_more=False)

    def _scope(self, feeds: list[ServerFeed]) -> tuple[list[ServerFeed], str | None]:
        server = find_server(route_server(self))
        if self.router.url.path.rstrip("/") == routes.INDEX:
            return feeds, None
        return [feed for feed in feeds if feed.server == server], route_id(self)

    async def _show(self, every_feed: list[ServerFeed]) -> None:
        try:
            feeds, agent_id = self._scope(every_feed)
        except SeedAgentsError as error:
            await publish(self, stage="unavailable", problem=str(error), shown_id=route_id(self))
            return
        agents = [agent for agent in views.agent_views(feeds) if agent_id in (None, agent.id)]
        stage, problem = _stage(feeds, agent_id, agents)
        await publish(
            self,
            stage=stage,
            problem=problem,
            agent=_agent_to_offer(agents, self.agent, feeds),
            sessions=views.session_views(feeds, agent_id),
            sessions_loaded=any(feed.window(agent_id).loaded for feed in feeds),
            has_more=any(feed.window(agent_id).cursor for feed in feeds if not feed.problem),
            shown_id=route_id(self),
        )


def _stage(feeds: list[ServerFeed], agent_id: str | None, agents: list[AgentView]) -> tuple[Stage, str]:
    problem = " ".join(f"{feed.problem} Trying again…" for feed in feeds if feed.problem)
    answering = [feed for feed in feeds if feed.loaded]
    if agents:
        return "ready", problem
    if not answering:
        return "unavailable" if all(feed.problem for feed in feeds) else "loading", problem
    if agent_id is not None:
        return "unavailable", "This agent was deleted, or belongs to another account."
    return "no_agent" if any(feed.providers for feed in answering) else "no_provider", problem


def _agent_to_offer(agents: list[AgentView], current: AgentView, feeds: list[ServerFeed]) -> AgentView:
    """The one already chosen, so that a draft never changes its recipient; else the one last talked to."""
    latest = [session.agent_href for session in views.session_views(feeds, limit=1)]
    by_href = {agent.href: agent for agent in agents}
    return next((by_href[href] for href in (current.href, *latest, *by_href) if href in by_href), AgentView())
