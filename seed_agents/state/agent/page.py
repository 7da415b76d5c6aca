"""The frame of an agent's page, and how a tab follows the agent."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Literal

import reflex as rx

from seed_agents.state import routes
from seed_agents.state.agent.feed import AgentFeed, AgentRef, join_agent
from seed_agents.state.carrying import awaited
from seed_agents.state.directory import views
from seed_agents.state.directory.rereading import PAUSE_AFTER_FAILURE
from seed_agents.state.handlers import PROBLEMS, explain, publish, route_id, route_query, route_server
from seed_agents.state.hub import each_change
from seed_agents.state.identity import current_sign_in, while_signed_in
from seed_agents_ui.agents.avatar import AgentView

Stage = Literal["loading", "ready", "unreachable", "refused"]


@dataclass(frozen=True)
class Access:
    """For showing and hiding controls. The server decides what is allowed."""

    role: str = ""
    can_chat: bool = False
    can_write: bool = False
    is_owner: bool = False
    protocol: int = 1


@awaited("filled", until=lambda state: state.filled or state.stage == "refused")
class AgentState(rx.State):
    ref: rx.Field[AgentRef] = rx.field(default_factory=lambda: {"server": "", "id": ""})
    """These vars outlive a page, so the next one checks whom they describe."""
    stage: rx.Field[Stage] = rx.field("loading")
    problem: rx.Field[str] = rx.field("")
    agent: rx.Field[AgentView] = rx.field(default_factory=AgentView)
    access: rx.Field[Access] = rx.field(default_factory=Access)
    tab: rx.Field[str] = rx.field(routes.AGENT_TABS[0])
    filled: rx.Field[str] = rx.field("")
    """`<agent id> <tab>`, once that tab's state holds that agent's data."""
    tab_problem: rx.Field[str] = rx.field("")

    @rx.event(background=True)
    async def watch(self) -> None:
        page = {"ref": _route_ref(self), "tab": _route_tab(self)}
        try:
            async with _following(self) as (feed, changes):
                async for _ in changes:
                    await publish(self, **page, **_view_of(feed))
        except PROBLEMS as error:
            await publish(self, **page, stage="refused", problem=explain(error))


async def follow_tab(
    state: rx.State, tab: str, show: Callable[[AgentFeed], Awaitable[None]], *hints: str, always: bool = False
) -> None:
    """The body of a tab's `on_load` handler. It does nothing unless that tab is the one open.

    `show` fills the tab's state. It runs once the agent has loaded, and again when the agent changes, after a
    reconnection and after any of `hints`; or, with `always`, after any change at all. If it fails, the page
    says why and it is tried again.
    """
    if _route_tab(state) != tab:
        return
    shown = None
    with suppress(*PROBLEMS):
        async with _following(state) as (feed, changes):
            async for _ in changes:
                if not feed.loaded or feed.refused:
                    continue
                version = (feed.agent, [feed.heard[hint] for hint in ("", *hints)])
                if always or version != shown:
                    await _show_until_it_works(state, feed, tab, show)
                    shown = version


async def _show_until_it_works(
    state: rx.State, feed: AgentFeed, tab: str, show: Callable[[AgentFeed], Awaitable[None]]
) -> None:
    while True:
        try:
            await show(feed)
        except PROBLEMS as error:
            await publish(state, AgentState, tab_problem=explain(error))
            await asyncio.sleep(PAUSE_AFTER_FAILURE)
        else:
            await publish(state, AgentState, tab_problem="", filled=f"{feed.agent_id} {tab}")
            return


@asynccontextmanager
async def _following(state: rx.State) -> AsyncGenerator[tuple[AgentFeed, AsyncGenerator[None]]]:
    async with (
        while_signed_in(await current_sign_in(state)),
        join_agent(state, _route_ref(state)) as feed,
        aclosing(each_change(feed.changes)) as changes,
    ):
        yield feed, changes


def _route_ref(state: rx.State) -> AgentRef:
    return {"server": route_server(state), "id": route_id(state)}


def _route_tab(state: rx.State) -> str:
    tab = route_query(state, "tab").strip().lower()
    return tab if tab in routes.AGENT_TABS else routes.AGENT_TABS[0]


def _view_of(feed: AgentFeed) -> dict[str, object]:
    if feed.refused:
        return {
            "stage": "refused",
            "problem": f"{feed.problem.rstrip('.')}. It was deleted, or is not shared with you.",
        }
    if not feed.loaded:
        return {"stage": "unreachable" if feed.problem else "loading", "problem": feed.problem}
    access = Access(
        role=feed.role,
        can_chat=feed.can_write or feed.role == "chatter",
        can_write=feed.can_write,
        is_owner=feed.role == "owner",
        protocol=feed.health.protocol,
    )
    agent = views.agent_view(feed.client.address.url, feed.agent)
    return {"stage": "ready", "problem": feed.problem, "agent": agent, "access": access}
