"""The run cards of the session page, and what a person does with them."""

from contextlib import aclosing, suppress
from typing import Annotated, Any

import reflex as rx
from pydantic import Field, TypeAdapter

from seed_agents.protocol.actions import CancelRun
from seed_agents.state.connections import connect
from seed_agents.state.handlers import PROBLEMS, LongText, publish, route_server
from seed_agents.state.hub import each_change
from seed_agents.state.runs.answers import answer, decide
from seed_agents.state.runs.feed import join_runs
from seed_agents.state.runs.viewer import RunsViewer
from seed_agents.state.session import attempt
from seed_agents.state.transcript.feed import session_on_page
from seed_agents.state.transcript.tabs import Tabs
from seed_agents_ui.live_parts import PartsPatch

_SECONDS_BETWEEN_PATCHES = 0.1
_KEYS = TypeAdapter(Annotated[list[Annotated[str, Field(max_length=300)]], Field(max_length=500)])
_tabs = Tabs[RunsViewer](lambda viewer: viewer.feed.chat.client)


class RunsState(rx.State):
    patch: rx.Field[PartsPatch] = rx.field(default_factory=PartsPatch)

    @rx.event(background=True, supersedes=True)
    async def watch(self) -> Any:
        # The page says for itself why a session cannot be opened.
        with suppress(*PROBLEMS):
            async with session_on_page(self) as chat:
                with join_runs(chat) as feed:
                    return await self._follow(RunsViewer(feed))

    @rx.event(background=True)
    async def want(self, keys: list[str], lost: bool) -> None:
        with suppress(*PROBLEMS):
            if viewer := await _tabs.own_viewer(self):
                viewer.want(_KEYS.validate_python(keys), lost=lost)

    @rx.event(background=True)
    async def cancel(self, run_id: str) -> None:
        async with attempt(self, "The run was not canceled."):
            viewer = await _tabs.own_viewer(self)
            if viewer and not viewer.feed.chat.may_steer_runs:
                # A visitor may not cancel one run, but may stop their whole chat.
                await viewer.feed.chat.stop()
            else:
                await (await connect(self, route_server(self))).send(CancelRun(run_id=run_id))

    @rx.event(background=True)
    async def signal(self, run_id: str, signal: str, payload: LongText) -> None:
        async with attempt(self, "The run was not answered."):
            await answer(await connect(self, route_server(self)), run_id, signal, payload)

    @rx.event(background=True)
    async def decide(self, run_id: str, approval_id: str, approve: bool) -> None:
        async with attempt(self, "Your answer was not taken."):
            await decide(await connect(self, route_server(self)), run_id, approval_id, approve)

    async def _follow(self, viewer: RunsViewer) -> Any:
        """Ends only by following the conversation to a new session."""
        changes = each_change(viewer.feed.changes, viewer.requests, pause=_SECONDS_BETWEEN_PATCHES)
        with _tabs.showing(self, viewer):
            async with aclosing(changes):
                async for _ in changes:
                    if successor := viewer.moved_to():
                        return rx.redirect(successor)
                    if patch := viewer.next_patch():
                        await publish(self, patch=patch)
        return None
