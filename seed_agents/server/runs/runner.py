"""Runs this process's work: starts the runs that are claimed, and lets go of those that park or end."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from sqlalchemy import Row

from seed_agents.server.runs import endings, steps, waits
from seed_agents.server.runs.engine import Engine
from seed_agents.server.runs.model_step import unfinished_reply
from seed_agents.server.runs.queue import RunOver
from seed_agents.server.runs.timers import Timers
from seed_agents.server.runs.titles import improve_title
from seed_agents.server.store import runs
from seed_agents.server.store.database import Transaction

if TYPE_CHECKING:
    from seed_agents.server.server import Server

logger = logging.getLogger(__name__)

UNEXPECTED = "The turn stopped because of an unexpected error. The server's log has the details."


class Runner:
    def __init__(self, server: "Server") -> None:
        self._server = server
        self._engine = Engine(server.settings, self._step)
        self._timers = Timers(server.db, runs.soonest_wake, partial(server.db.write, waits.wake_those_due))
        self._steps: dict[str, asyncio.Task[bool]] = {}
        self._at_rest: WeakValueDictionary[str, asyncio.Event] = WeakValueDictionary()
        self._closing = False
        server.hub.on_run_status = self._on_status

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self._engine.launch()
        try:
            # The process may have died between claiming a run and telling the engine.
            for run in await self._server.db.read(runs.executing):
                if await self._engine.has_given_up_on(run):
                    await self._fail_unexpectedly(run.id)
                else:
                    self._on_status(run)
            self._server.background.start(self._timers.keep())
            yield
        finally:
            self._closing = True
            for step in self._steps.values():
                step.cancel()
            await self._engine.shut_down()

    async def outcome(self, run_id: str) -> Row | None:
        """Waits until the run has parked or ended. None if it has been deleted."""
        at_rest = self._at_rest.setdefault(run_id, asyncio.Event())
        run = await self._server.db.read(runs.find, run_id)
        if run is None or run.status not in runs.ACTIVE:
            return run
        await at_rest.wait()
        return await self._server.db.read(runs.find, run_id)

    async def cancel(self, account: str, **equal: str) -> bool:
        """Cancel the runs whose columns match, and all below them, keeping what they had streamed."""
        replies = {
            live.run.id: reply
            for live in self._server.hub.turns.values()
            if live.run.account == account and (reply := unfinished_reply(live))
        }
        return await self._server.db.write(endings.cancel, replies, **equal)

    def _on_status(self, run: Row) -> None:
        if run.status in runs.EXECUTING:
            self._server.background.start(self._start(run))
        else:
            self._let_go(run)

    async def _start(self, run: Row) -> None:
        try:
            await self._engine.start(run)
        except Exception:
            logger.exception("Run %s could not be started.", run.id)
            await self._fail_unexpectedly(run.id)

    def _let_go(self, run: Row) -> None:
        if step := self._steps.pop(run.id, None):
            step.cancel()
        turns = self._server.hub.turns
        if (live := turns.get(run.session_id)) and live.run.id == run.id:
            turns.pop(run.session_id).end_reply()
        if at_rest := self._at_rest.pop(run.id, None):
            at_rest.set()
        if run.wake_at is not None:
            self._timers.changed.set()
        if run.status == "succeeded" and run.parent_run_id is None:
            self._server.background.start(improve_title(self._server, run))

    async def _step(self, run_id: str, segment: int) -> bool:
        """Whether the run has more to do. The work is a task of its own, so that Stop can cut it off."""
        step = asyncio.create_task(self._advance(run_id, segment))
        await asyncio.wait([step])
        if self._closing:
            # Leaves the workflow pending, for the next start to resume.
            raise asyncio.CancelledError
        return not step.cancelled() and step.result()

    async def _advance(self, run_id: str, segment: int) -> bool:
        server, task = self._server, asyncio.current_task()
        assert task

        def begin(tx: Transaction) -> Row | None:
            # In commit order, so that the segment of a run that has parked is never taken for its next.
            if run := steps.begin(tx, server.settings, run_id, segment):
                tx.after_commit(self._adopt, run_id, task)
            return run

        try:
            run = None if self._closing else await server.db.write(begin)
            return bool(run and await steps.take(server, run))
        except RunOver:
            return False
        except Exception:
            logger.exception("Run %s failed.", run_id)
            await self._fail_unexpectedly(run_id)
            return False

    def _adopt(self, run_id: str, step: asyncio.Task[bool]) -> None:
        self._steps[run_id] = step
        if self._closing:
            step.cancel()

    async def _fail_unexpectedly(self, run_id: str) -> None:
        error = {"code": "internal-error", "message": UNEXPECTED}
        await self._server.db.write(endings.fail_if_executing, run_id, error)
