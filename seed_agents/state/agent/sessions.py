"""The Sessions tab: an agent's chats, with their children beneath them."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace

import reflex as rx

from seed_agents.protocol.records import SessionInfo
from seed_agents.state.agent.feed import AgentFeed, AgentRef, open_agent
from seed_agents.state.agent.page import follow_tab
from seed_agents.state.carrying import carries
from seed_agents.state.directory import views
from seed_agents.state.directory.window import SessionWindow, newest
from seed_agents.state.handlers import PROBLEMS, publish, reporting
from seed_agents.state.long_lists import LongList, rows_in
from seed_agents_ui.sessions import SessionView

_MOST_URGENT_FIRST = ("waiting", "streaming", "error")


@carries("_expanded")
class AgentSessionsState(rx.State):
    sessions_held: rx.Field[list[SessionView]] = rx.field(default_factory=list)
    sessions_now: rx.Field[list[SessionView | int]] = rx.field(default_factory=list)
    has_more: rx.Field[bool] = rx.field(False)
    loading_more: rx.Field[bool] = rx.field(False)
    problem: rx.Field[str] = rx.field("")
    _expanded: tuple[str, ...] = ()

    @rx.event(background=True)
    async def watch(self) -> None:
        await publish(self, problem="")
        await follow_tab(self, "sessions", self._show, always=True)

    @rx.event(background=True)
    async def toggle(self, session_id: str, ref: AgentRef) -> None:
        with suppress(*PROBLEMS):
            async with open_agent(self, ref) as feed:
                async with self:
                    toggled = {session_id} & {row.id for row in rows_in(self, "sessions")}
                    self._expanded = tuple(toggled.symmetric_difference(self._expanded))
                await self._show(feed)

    @rx.event(background=True)
    async def load_more(self, ref: AgentRef) -> None:
        await publish(self, loading_more=True)
        async with reporting(self), open_agent(self, ref) as feed:
            await feed.load_more(feed.sessions)
        await publish(self, loading_more=False)

    async def _show(self, feed: AgentFeed) -> None:
        rows = list(_rows(feed, feed.sessions, self._expanded, _statuses_beneath(feed), depth=0))
        await publish(self, sessions=LongList(rows), has_more=feed.sessions.cursor is not None)


def _rows(
    feed: AgentFeed,
    window: SessionWindow,
    expanded: Collection[str],
    beneath: dict[str, set[str]],
    depth: int,
) -> Iterator[SessionView]:
    for _, session in newest([window]):
        is_open = session.id in expanded
        yield replace(
            views.session_view(feed.client.address.url, session, feed.agent),
            depth=depth,
            child_count=session.child_session_count or 0,
            children_status=next((each for each in _MOST_URGENT_FIRST if each in beneath[session.id]), ""),
            expanded=is_open,
        )
        if is_open:
            yield from _rows(feed, feed.children_of(session.id), expanded, beneath, depth + 1)


def _statuses_beneath(feed: AgentFeed) -> dict[str, set[str]]:
    known: dict[str, SessionInfo] = {}
    for window in (*feed.children.values(), feed.recent):
        known |= window.sessions
    beneath = defaultdict(set)
    for session in known.values():
        status, parent_id = views.status_of(session), session.parent_session_id
        # Stopping at an ancestor that has it already keeps this linear, and ends even if parents form a loop.
        while parent_id and status not in beneath[parent_id]:
            beneath[parent_id].add(status)
            parent_id = known[parent_id].parent_session_id if parent_id in known else None
    return beneath
