"""Forking the chat on the page, editing a message in it, and regenerating a reply."""

from collections.abc import Callable
from typing import Any
from uuid import UUID, uuid4, uuid5

import reflex as rx

from seed_agents.client import Refusal
from seed_agents.protocol.actions import ForkSession, ListSessions
from seed_agents.protocol.events import SessionEvent
from seed_agents.state.carrying import carries, request_id
from seed_agents.state.handlers import PROBLEMS, Form, explain, publish, reporting, route_id
from seed_agents.state.sending import text_part
from seed_agents.state.session import attempt, why_no_forks
from seed_agents.state.transcript.feed import SessionFeed
from seed_agents.state.transcript.rows import is_from_person, is_reply
from seed_agents.state.transcript.tabs import tabs
from seed_agents.state.wording import UNTITLED_CHAT
from seed_agents_ui.forks import Edit, ForkLink

LAST_REPLY, LAST_OWN, LAST_SAID = "last reply", "last own", "last said"
"""Each stands in for an event's id."""
_MOST_LISTED = 200


class _Edited(Form):
    event_id: str
    request_id: UUID
    text: str


@carries("edit", "listed")
class ForksState(rx.State):
    edit: rx.Field[Edit] = rx.field(default_factory=Edit)
    problem: rx.Field[str] = rx.field("")
    working: rx.Field[bool] = rx.field(False)
    listed: rx.Field[list[ForkLink]] = rx.field(default_factory=list)
    note: rx.Field[str] = rx.field("")
    """In place of the list."""

    @rx.event(background=True)
    async def fork(self, event_id: str) -> Any:
        async with attempt(self, "The chat was not forked."):
            return await self._fork(event_id)

    @rx.event(background=True)
    async def regenerate(self, event_id: str) -> Any:
        async with attempt(self, "The reply was not regenerated."):
            return await self._fork(event_id, regenerate=True)

    @rx.event(background=True)
    async def begin_edit(self, event_id: str) -> None:
        async with attempt(self, "The message cannot be edited."):
            feed, event = await self._shown(event_id)
            if (row := feed.log.row_showing(event.id)) and (origin := row.origin):
                kept = [file.name for file in origin.files] + ["the page’s context"] * bool(origin.context)
                edit = Edit(feed.session_id, event.id, row.text, ", ".join(kept), str(uuid4()))
                await publish(self, edit=edit, problem="")

    @rx.event
    def end_edit(self) -> None:
        self.edit = Edit()

    @rx.event(background=True)
    async def resend(self, fields: dict[str, Any]) -> Any:
        async with reporting(self):
            edited = _Edited.model_validate(fields)
            # The server refuses an id that it has had with other words.
            key = str(uuid5(edited.request_id, edited.text))
            return await self._fork(edited.event_id, key, replace_with=await text_part(edited.text))

    @rx.event(background=True)
    async def list_forks(self, is_open: bool) -> None:
        if not is_open:
            return
        await publish(self, listed=[], note="Loading…")
        try:
            feed = await self._feed()
            listing = ListSessions(forked_from_id=feed.session_id, limit=_MOST_LISTED, without_prompts=True)
            forks = (await feed.client.send(listing)).sessions
        except PROBLEMS as error:
            await publish(self, note=explain(error))
            return
        listed = [
            ForkLink(it.title or UNTITLED_CHAT, feed.links.session(it.id), it.created_at) for it in forks
        ]
        await publish(self, listed=listed, note="" if listed else "They have been deleted.")

    async def _fork(self, event_id: str, key: str = "", **how: Any) -> Any:
        feed, event = await self._shown(event_id)
        async with self:
            if self.working:
                return None
            self.working = True
        try:
            action = ForkSession(
                session_id=feed.session_id, seq=event.seq, client_request_id=key or request_id(), **how
            )
            fork_id = (await feed.client.send(action)).session_id
        finally:
            await publish(self, working=False)
        async with self:
            self.edit = Edit()
            return rx.redirect(feed.links.session(fork_id)) if route_id(self) == feed.session_id else None

    async def _shown(self, event_id: str) -> tuple[SessionFeed, SessionEvent]:
        feed = await self._feed()
        if reason := why_no_forks(feed):
            raise Refusal(reason)
        if not (event := feed.log.event(event_id) or _last(feed, event_id)):
            raise Refusal("This chat shows no such message.")
        return feed, event

    async def _feed(self) -> SessionFeed:
        if not (viewer := await tabs.own_viewer(self)):
            raise Refusal("The chat is still loading. Try again.")
        return viewer.feed


def _last(feed: SessionFeed, which: str) -> SessionEvent | None:
    def is_own(event: SessionEvent) -> bool:
        meta = event.event.meta
        return is_from_person(event) and meta is not None and meta.account_id == feed.client.account_id

    tests: dict[str, list[Callable[[SessionEvent], bool]]] = {
        LAST_REPLY: [is_reply],
        LAST_OWN: [is_own],
        LAST_SAID: [is_reply, is_from_person],
    }
    said = (each for each in reversed(feed.log.events) if not each.command)
    return next((each for each in said if any(fits(each) for fits in tests.get(which, ()))), None)
