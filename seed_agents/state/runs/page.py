"""The run cards of the session page, and what a person does with them."""

from collections.abc import AsyncGenerator
from contextlib import aclosing, asynccontextmanager, suppress
from typing import Annotated, Any

import reflex as rx
from pydantic import Field, TypeAdapter
from pydantic_core import from_json

from seed_agents.client import AgentsClient, Refusal
from seed_agents.protocol.actions import CancelRun, SignalRun
from seed_agents.state.connections import connect
from seed_agents.state.handlers import PROBLEMS, explain, publish, route_id, route_server
from seed_agents.state.hub import each_change
from seed_agents.state.identity import current_sign_in, while_signed_in
from seed_agents.state.runs.feed import RunsFeed, join_runs
from seed_agents.state.runs.viewer import RunsViewer
from seed_agents.state.transcript.feed import join_session
from seed_agents_ui.live_parts import PartsPatch

_SECONDS_BETWEEN_PATCHES = 0.1
_KEYS = TypeAdapter(Annotated[list[Annotated[str, Field(max_length=300)]], Field(max_length=500)])
_TEXT = TypeAdapter(str)
_viewers: dict[str, RunsViewer] = {}
"""By the token of the tab."""


class RunPartsState(rx.State):
    """Apart from the rest, which would otherwise be redrawn for every patch."""

    patch: rx.Field[PartsPatch] = rx.field(default_factory=PartsPatch)


class RunsState(rx.State):
    notice: rx.Field[str] = rx.field("")
    """Why the last thing that the person asked for failed."""

    @rx.event(background=True, supersedes=True)
    async def watch(self) -> Any:
        await publish(self, notice="")
        # The page says for itself why a session cannot be opened.
        with suppress(*PROBLEMS):
            async with while_signed_in(await current_sign_in(self)):
                client = await connect(self, route_server(self))
                with join_session(client, route_id(self)) as chat, join_runs(chat) as feed:
                    return rx.redirect(await self._follow_until_continued(feed))

    @rx.event(background=True)
    async def want(self, keys: list[str], lost: bool) -> None:
        with suppress(*PROBLEMS):
            viewer = _viewers.get(self.router.session.client_token)
            if viewer and viewer.feed.chat.client is await connect(self, route_server(self)):
                viewer.want(_KEYS.validate_python(keys), lost=lost is True)

    @rx.event(background=True)
    async def cancel(self, run_id: str) -> None:
        async with self._attempt("The run was not canceled.") as client:
            await client.send(CancelRun(run_id=run_id))

    @rx.event(background=True)
    async def signal(self, run_id: str, signal: str, payload: str) -> None:
        async with self._attempt("The run was not answered.") as client:
            action = SignalRun(run_id=run_id, signal=signal, payload=_read_payload(payload))
            if not (await client.send(action)).delivered:
                raise Refusal(f"It is not waiting for the signal “{signal}”.")

    async def _follow_until_continued(self, feed: RunsFeed) -> str:
        """Returns where the conversation went, if it moves while this tab watches."""
        chat, token = feed.chat, self.router.session.client_token
        viewer = _viewers[token] = RunsViewer(feed, chat.session_id)
        opened_on = None
        try:
            changes = each_change(feed.changes, viewer.requests, pause=_SECONDS_BETWEEN_PATCHES)
            async with aclosing(changes):
                async for _ in changes:
                    opened_on = opened_on or chat.session
                    moved = chat.session and chat.session.continued_to
                    before = opened_on and opened_on.continued_to
                    if moved and (not before or moved.created_at > before.created_at):
                        return chat.links.session(moved.session_id)
                    if patch := viewer.next_patch():
                        async with self:
                            (await self.get_state(RunPartsState)).patch = patch
            raise AssertionError("Changes never end.")
        finally:
            if _viewers.get(token) is viewer:
                del _viewers[token]

    @asynccontextmanager
    async def _attempt(self, if_it_fails: str) -> AsyncGenerator[AgentsClient]:
        await publish(self, notice="")
        try:
            yield await connect(self, route_server(self))
        except PROBLEMS as error:
            await publish(self, notice=f"{if_it_fails} {explain(error)}")


def _read_payload(payload: str) -> Any:
    try:
        return from_json(payload, allow_inf_nan=False) if _TEXT.validate_python(payload).strip() else None
    except ValueError as error:
        raise Refusal(f"The payload is not JSON: {error}.") from None
