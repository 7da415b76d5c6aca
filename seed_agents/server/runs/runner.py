"""Runs this process's turns: starts the ones that are claimed, and stops work on the ones that end."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from sqlalchemy import Row

from seed_agents.protocol.runs import FINAL_RUN_STATUSES
from seed_agents.server.live.turn import LiveTurn
from seed_agents.server.runs.engine import Engine
from seed_agents.server.runs.model_step import ask_model, unfinished_reply
from seed_agents.server.runs.queue import RunOver, TurnQueue
from seed_agents.server.runs.titles import improve_title
from seed_agents.server.runs.tool_step import run_next_call
from seed_agents.server.store import runs

if TYPE_CHECKING:
    from seed_agents.server.server import Server

logger = logging.getLogger(__name__)

UNEXPECTED = "The turn stopped because of an unexpected error. The server's log has the details."


class Runner:
    def __init__(self, server: "Server") -> None:
        self.queue = TurnQueue(self._on_claimed, self._on_ended)
        self._server = server
        self._engine = Engine(server.settings, self._step)
        self._steps: dict[str, asyncio.Task[bool]] = {}
        self._ended: WeakValueDictionary[str, asyncio.Event] = WeakValueDictionary()
        self._closing = False

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self._engine.launch()
        try:
            # The process may have died between claiming a run and telling the engine.
            for run in await self._server.db.read(runs.executing):
                if await self._engine.has_given_up_on(run):
                    await self._fail_unexpectedly(run.id)
                else:
                    self._on_claimed(run)
            yield
        finally:
            self._closing = True
            for step in self._steps.values():
                step.cancel()
            await self._engine.shut_down()

    async def outcome(self, run_id: str) -> Row | None:
        """Waits until the run has ended. None if it has been deleted."""
        ended = self._ended.setdefault(run_id, asyncio.Event())
        run = await self._server.db.read(runs.find, run_id)
        if run is None or run.status in FINAL_RUN_STATUSES:
            return run
        await ended.wait()
        return await self._server.db.read(runs.find, run_id)

    async def cancel(self, session_id: str, only: str | None = None) -> bool:
        live = self._server.hub.turns.get(session_id)
        return await self._server.db.write(
            self.queue.cancel, session_id, only, live and unfinished_reply(live)
        )

    def _on_claimed(self, run: Row) -> None:
        self._server.background.start(self._start(run))

    async def _start(self, run: Row) -> None:
        try:
            await self._engine.start(run)
        except Exception:
            logger.exception("Run %s could not be started.", run.id)
            await self._fail_unexpectedly(run.id)

    def _on_ended(self, run: Row) -> None:
        if step := self._steps.get(run.id):
            step.cancel()
        turns = self._server.hub.turns
        if (live := turns.get(run.session_id)) and live.run.id == run.id:
            turns.pop(run.session_id).end_reply()
        if ended := self._ended.get(run.id):
            ended.set()
        if run.status == "succeeded":
            self._server.background.start(improve_title(self._server, run))

    async def _step(self, run_id: str) -> bool:
        """Whether the run has more to do. The work is a task of its own, so that Stop can cut it off."""
        step = self._steps[run_id] = asyncio.create_task(self._advance(run_id))
        try:
            await asyncio.wait([step])
        finally:
            del self._steps[run_id]
        if self._closing:
            # Leaves the workflow pending, for the next start to resume.
            raise asyncio.CancelledError
        return not step.cancelled() and step.result()

    async def _advance(self, run_id: str) -> bool:
        if self._closing:
            return False
        server = self._server
        try:
            run = await server.db.write(self.queue.begin_step, run_id)
            live = server.hub.turns.setdefault(run.session_id, LiveTurn(server.hub, run))
            live.begin_step(run)
            return await (run_next_call if run.open_calls else ask_model)(server, live)
        except RunOver:
            return False
        except Exception:
            logger.exception("Run %s failed.", run_id)
            await self._fail_unexpectedly(run_id)
            return False

    async def _fail_unexpectedly(self, run_id: str) -> None:
        with suppress(RunOver):
            await self._server.db.write(self.queue.fail, run_id, "internal-error", UNEXPECTED)
