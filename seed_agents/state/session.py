"""The session page: its header, its transcript, and what a person does there.

Handlers are told which session they are about. An event that waited out a lost connection may arrive when
the tab shows another.
"""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

import reflex as rx

from seed_agents.client import AgentsClient, Refusal, Unreachable
from seed_agents.protocol.actions import DeleteSession, RetrySession, UpdateSession
from seed_agents.protocol.health import COSTS, FORKS
from seed_agents.state import file_urls, routes
from seed_agents.state.carrying import awaited, carries
from seed_agents.state.connections import connect
from seed_agents.state.directory.views import replied_at, status_of
from seed_agents.state.handlers import PROBLEMS, explain, publish, route_id, route_server
from seed_agents.state.hub import each_change
from seed_agents.state.seed_node import fetch_linked
from seed_agents.state.sending import TypedMessage, send_message, with_receipt
from seed_agents.state.session_settings import Settings, settings_of
from seed_agents.state.transcript.feed import SessionFeed, join_session, session_on_page
from seed_agents.state.transcript.tabs import tabs
from seed_agents.state.transcript.trigger import trigger_view
from seed_agents.state.transcript.viewer import Viewer
from seed_agents_ui.composing import Outgoing, Receipt
from seed_agents_ui.conversation import TranscriptPatch
from seed_agents_ui.title_mark import Progress
from seed_agents_ui.trigger_card import TriggerView

Stage = Literal["loading", "ready", "reconnecting", "unreachable", "missing", "refused"]

_SECONDS_BETWEEN_PATCHES = 0.015
_TURN_FAILED = 502


SessionRef = dict[str, str]
"""A session's `server` and `id`."""


@dataclass(frozen=True)
class Heading:
    title: str = ""
    agent_name: str = ""
    agent_href: str = routes.INDEX
    cost_href: str = ""
    parent_href: str = ""
    account_id: str = ""
    can_chat: bool = True
    can_write: bool = True
    why_no_forks: str = ""
    original_href: str = ""
    fork_count: int = 0
    export_href: str = ""
    trigger: TriggerView = field(default_factory=TriggerView)


class TranscriptState(rx.State):
    """Apart from the rest of the page, which would otherwise be redrawn for every patch."""

    patch: rx.Field[TranscriptPatch] = rx.field(default_factory=TranscriptPatch)


@carries("session", "asking_to_delete")
@awaited("stage", until=lambda state: state.stage not in ("loading", "unreachable"))
class SessionState(rx.State):
    session: rx.Field[SessionRef] = rx.field(default_factory=lambda: {"server": "", "id": ""})
    """These vars outlive a page, so the next one checks whom they describe."""
    conversation: rx.Field[str] = rx.field("")
    stage: rx.Field[Stage] = rx.field("loading")
    problem: rx.Field[str] = rx.field("")
    notice: rx.Field[str] = rx.field("")
    """Why the last thing that the person asked for failed."""
    heading: rx.Field[Heading] = rx.field(default_factory=Heading)
    settings: rx.Field[Settings] = rx.field(default_factory=Settings)
    busy: rx.Field[bool] = rx.field(False)
    progress: rx.Field[Progress] = rx.field(default_factory=Progress)
    asking_to_delete: rx.Field[bool] = rx.field(False)
    receipts: rx.Field[list[Receipt]] = rx.field(default_factory=list)

    @rx.event(background=True, supersedes=True)
    async def watch(self) -> None:
        session = {"server": route_server(self), "id": route_id(self)}
        try:
            async with session_on_page(self) as feed:
                fetching = asyncio.create_task(fetch_linked(feed))
                try:
                    await self._follow(session, feed)
                finally:
                    fetching.cancel()
        except PROBLEMS as error:
            await publish(
                self, session=session, conversation="", **_view_of_problem(error), heading=Heading()
            )

    @rx.event(background=True)
    async def send(self, message: Outgoing, session: SessionRef) -> None:
        if self.notice:
            await publish(self, notice="")
        problem = None
        try:
            await send_message(*await self._open(session), TypedMessage.model_validate(message))
        except PROBLEMS as error:
            problem = error
        async with self:
            # The stored row must be on the page by the time the receipt takes its stand-in away.
            await self._send_patch()
            self.receipts = with_receipt(self.receipts, message, problem)

    @rx.event(background=True)
    async def stop(self, session: SessionRef) -> None:
        async with attempt(self, "Could not stop the reply."):
            with join_session(*await self._open(session)) as feed:
                await feed.stop()

    @rx.event(background=True)
    async def retry(self, session: SessionRef) -> None:
        async with attempt(self, "Could not retry."):
            client, session_id = await self._open(session)
            try:
                await client.send(RetrySession(session_id=session_id))
            except Refusal as refusal:
                # The transcript already shows a turn that failed again, or that a double click began.
                if refusal.status not in (_TURN_FAILED, 409):
                    raise

    @rx.event(background=True)
    async def rename(self, title: str, session: SessionRef) -> None:
        async with attempt(self, "The title was not saved."):
            client, session_id = await self._open(session)
            await client.send(UpdateSession(session_id=session_id, title=title))

    @rx.event
    def ask_to_delete(self, asking: bool) -> None:
        self.asking_to_delete = asking

    @rx.event(background=True)
    async def delete(self, session: SessionRef) -> Any:
        await publish(self, asking_to_delete=False)
        async with attempt(self, "The chat was not deleted."):
            client, session_id = await self._open(session)
            deleted = await client.send(DeleteSession(session_id=session_id))
            # In the panel, the index is the list that the chat was opened from.
            is_panel = self.router.url.path.startswith(routes.PANEL)
            chats = routes.INDEX if is_panel else routes.agent_url(client.address.url, deleted.agent_id)
            return rx.redirect(chats, replace=True)

    @rx.event(background=True)
    async def show_earlier(self, before: float) -> None:
        async with attempt(self, "Could not load earlier messages."):
            if viewer := await tabs.own_viewer(self):
                await viewer.show_earlier(before)

    @rx.event(background=True)
    async def resync(self, since: float | None) -> None:
        async with attempt(self, "Could not refresh this chat."):
            if viewer := await tabs.own_viewer(self):
                await viewer.start_over(since)

    @rx.event(background=True)
    async def find(self, event_id: str) -> None:
        async with attempt(self, "Could not look for the linked message."):
            if viewer := await tabs.own_viewer(self):
                await viewer.find(event_id)

    @rx.event(background=True)
    async def expand(self, event_id: str) -> None:
        async with attempt(self, "Could not open this row."):
            if viewer := await tabs.own_viewer(self):
                viewer.feed.log.open(event_id)
                viewer.feed.changes.announce()

    async def _follow(self, session: SessionRef, feed: SessionFeed) -> None:
        conversation = f"{feed.client.account_id} {feed.client.address.url} {feed.session_id}"
        viewer = Viewer(feed, conversation)
        shown, heard = {}, None
        page = {"session": session, "conversation": conversation, "notice": ""}
        if self.session != session:
            page["asking_to_delete"] = False
        with tabs.showing(self, viewer):
            changes = each_change(feed.changes, feed.growth, viewer.requests, pause=_SECONDS_BETWEEN_PATCHES)
            async with aclosing(changes):
                async for _ in changes:
                    view = shown if heard == feed.changes.count else page | _view_of(feed)
                    heard = feed.changes.count
                    async with self:
                        for name in (name for name in view if view[name] != shown.get(name)):
                            setattr(self, name, view[name])
                        await self._send_patch()
                    shown = view

    async def _send_patch(self) -> None:
        """Call it with the state locked, so that patches leave in the order of their numbers."""
        transcript = await self.get_state(TranscriptState)
        viewer = tabs.viewer(self)
        if patch := viewer and viewer.next_patch():
            transcript.patch = patch

    async def _open(self, session: SessionRef) -> tuple[AgentsClient, str]:
        match session:
            case {"server": str(server), "id": str(session_id)} if session_id:
                return await connect(self, server), session_id
        raise Refusal("That is not a chat.")


@asynccontextmanager
async def attempt(state: rx.State, if_it_fails: str) -> AsyncGenerator[None]:
    """Shows a failure above the composer, in place of the one before."""
    await publish(state, SessionState, notice="")
    try:
        yield
    except PROBLEMS as error:
        await publish(state, SessionState, notice=f"{if_it_fails} {explain(error)}")


def why_no_forks(feed: SessionFeed) -> str:
    lacks_them = feed.extensions is not None and FORKS not in feed.extensions
    return "This agents server cannot fork a chat." if lacks_them else ""


def _view_of(feed: SessionFeed) -> dict[str, Any]:
    session, agent = feed.session, feed.agent
    view: dict[str, Any] = {"stage": "ready" if session else "loading", "problem": "", "heading": Heading()}
    if feed.problem:
        view |= _view_of_problem(feed.problem, loaded=session is not None)
    if session:
        trigger, original = feed.log.scene.trigger, session.forked_from_id
        server_url = feed.client.address.url
        has_costs = agent and agent.can_write and COSTS in (feed.extensions or ())
        view["progress"] = Progress(session.id, status_of(session), replied_at(session))
        view["heading"] = Heading(
            title=session.title or "",
            agent_name=agent.definition.name if agent else "",
            agent_href=routes.agent_url(server_url, session.agent_id),
            cost_href=routes.agent_url(server_url, session.agent_id, tab="cost") if has_costs else "",
            parent_href=feed.links.session(session.parent_session_id or ""),
            account_id=feed.client.account_id,
            can_chat=not agent or agent.can_chat,
            can_write=not agent or agent.can_write,
            why_no_forks=why_no_forks(feed),
            original_href=feed.links.event(session.forked_at_id or "", original) if original else "",
            fork_count=session.fork_count or 0,
            export_href=file_urls.chat_url(server_url, session.id),
            trigger=trigger_view(trigger, feed.links) if trigger else TriggerView(),
        )
    return view | {"busy": feed.busy, "settings": settings_of(feed)}


def _view_of_problem(problem: Exception, *, loaded: bool = False) -> dict[str, Any]:
    match problem:
        case Unreachable():
            stage = "reconnecting" if loaded else "unreachable"
        case Refusal(status=404):
            stage = "missing"
        case _:
            stage = "refused"
    return {"stage": stage, "problem": explain(problem)}
