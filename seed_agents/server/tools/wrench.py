"""Runs the tool calls that people make. Like a turn, one does not depend on the request that began it."""

import asyncio
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from sqlalchemy import Row

from seed_agents.protocol.model import JsonMap
from seed_agents.server.live.hub import appended_part
from seed_agents.server.store import user_calls
from seed_agents.server.tools.context import ToolContext
from seed_agents.server.tools.dispatch import outcome_of

if TYPE_CHECKING:
    from seed_agents.server.server import Server

STOP_CALLS = "stop-calls"
SECONDS_TO_STOP_ELSEWHERE = 5

Logged = tuple[str | None, JsonMap]
"""The id of the result's event, unless the session has gone, and the outcome."""


@dataclass(frozen=True)
class _Work:
    owners: tuple[str, str]
    tool: asyncio.Task[JsonMap]
    logged: asyncio.Task[Logged]


class Wrench:
    def __init__(self, server: "Server") -> None:
        self._server = server
        self._working: dict[str, _Work] = {}
        self.in_hand = self._working.keys()
        server.hub.listeners[STOP_CALLS].add(self._cancel)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """A call is never resumed: whether to run it again is for the person to say."""
        await self._server.db.write(user_calls.interrupt_those_of, {self._server.db.worker})
        try:
            yield
        finally:
            for work in self._working.values():
                work.tool.cancel()
            await _until_logged(list(self._working.values()))

    async def run(self, context: ToolContext, call: Row, arguments: Any) -> Logged:
        def publish(patch: JsonMap) -> None:
            key = f"sessions/{call.session_id}"
            self._server.hub.publish(appended_part(key, call.id, patch, f"agents/{context.agent.id}"))

        def show_output(tail: str) -> None:
            activity = {"phase": "tool", "toolName": call.name, "toolCallId": call.id, "outputTail": tail}
            publish({"activity": activity})

        async def log() -> Logged:
            try:
                await asyncio.wait([tool])
                publish({"done": True})
                outcome = user_calls.INTERRUPTED if tool.cancelled() else tool.result()
                return await self._server.db.write(user_calls.finish, call, outcome), outcome
            finally:
                del self._working[call.id]

        tool = asyncio.create_task(
            outcome_of(replace(context, show_output=show_output), call.name, arguments)
        )
        work = _Work((context.agent.id, call.session_id), tool, asyncio.create_task(log()))
        self._working[call.id] = work
        return await asyncio.shield(work.logged)

    async def stop(self, agent_or_session_id: str) -> bool:
        """Whether anything was running. Its result has been logged when this returns."""

        def is_open() -> Awaitable[bool]:
            return self._server.db.read(user_calls.is_open_in, agent_or_session_id)

        elsewhere = await is_open()
        here = self._owned_by(agent_or_session_id)
        self._server.hub.tell(STOP_CALLS, agent_or_session_id)
        await _until_logged(here)
        with suppress(TimeoutError):
            async with asyncio.timeout(SECONDS_TO_STOP_ELSEWHERE):
                while elsewhere and await is_open():  # noqa: ASYNC110 (another worker logs the result)
                    await asyncio.sleep(0.05)
        return elsewhere or bool(here)

    def _owned_by(self, agent_or_session_id: str) -> list[_Work]:
        return [work for work in self._working.values() if agent_or_session_id in work.owners]

    def _cancel(self, agent_or_session_id: str) -> None:
        for work in self._owned_by(agent_or_session_id):
            work.tool.cancel()


async def _until_logged(works: list[_Work]) -> None:
    await asyncio.gather(*(asyncio.wait([work.logged]) for work in works))
