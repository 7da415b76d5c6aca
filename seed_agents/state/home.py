"""The index: a new chat above the recent ones, or the next step on a first run."""

import asyncio
from contextlib import suppress
from typing import Literal

import reflex as rx

from seed_agents.client import SeedAgentsError
from seed_agents.state.directory import views
from seed_agents.state.directory.feed import ServerFeed
from seed_agents.state.directory.live import follow, server_feeds
from seed_agents.state.handlers import publish
from seed_agents_ui.agents.avatar import AgentView
from seed_agents_ui.sessions import SessionView

Stage = Literal["loading", "unavailable", "no_provider", "no_agent", "ready"]


class HomeState(rx.State):
    stage: rx.Field[Stage] = rx.field("loading")
    problem: rx.Field[str] = rx.field("")
    agent: rx.Field[AgentView] = rx.field(default_factory=AgentView)
    """Whom a new chat is with."""
    sessions: rx.Field[list[SessionView]] = rx.field(default_factory=list)
    has_more: rx.Field[bool] = rx.field(False)
    loading_more: rx.Field[bool] = rx.field(False)

    @rx.event(background=True)
    async def watch(self) -> None:
        await follow(self, self._show)

    @rx.event(background=True)
    async def choose_agent(self, href: str) -> None:
        with suppress(SeedAgentsError):
            async with server_feeds(self) as feeds:
                for agent in views.agent_views(feeds):
                    if agent.href == href and agent.can_chat:
                        await publish(self, agent=agent)

    @rx.event(background=True)
    async def load_more(self) -> None:
        await publish(self, loading_more=True)
        try:
            async with server_feeds(self) as feeds:
                await asyncio.gather(*(feed.load_more(feed.sessions) for feed in feeds if not feed.problem))
        except SeedAgentsError as error:
            await publish(self, problem=str(error))
        finally:
            await publish(self, loading_more=False)

    async def _show(self, feeds: list[ServerFeed]) -> None:
        await publish(
            self,
            stage=_stage(feeds),
            problem=" ".join(f"{feed.problem} Trying again…" for feed in feeds if feed.problem),
            agent=_agent_to_offer(views.agent_views(feeds), self.agent, feeds),
            sessions=views.session_views(feeds),
            has_more=any(feed.sessions.cursor for feed in feeds if not feed.problem),
        )


def _stage(feeds: list[ServerFeed]) -> Stage:
    answering = [feed for feed in feeds if feed.loaded]
    if not answering:
        return "unavailable" if all(feed.problem for feed in feeds) else "loading"
    if any(feed.agents for feed in answering):
        return "ready"
    return "no_agent" if any(feed.providers for feed in answering) else "no_provider"


def _agent_to_offer(agents: list[AgentView], current: AgentView, feeds: list[ServerFeed]) -> AgentView:
    """The one already chosen, so that a draft never changes its recipient; else the one last talked to."""
    latest = [session.agent_href for session in views.session_views(feeds, limit=1)]
    by_href = {agent.href: agent for agent in agents if agent.can_chat}
    return next((by_href[href] for href in (current.href, *latest, *by_href) if href in by_href), AgentView())
