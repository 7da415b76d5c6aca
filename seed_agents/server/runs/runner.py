"""Runs this worker's share: starts the runs that it claims, and lets go of those that park or end."""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from sqlalchemy import Row
from sqlalchemy.exc import OperationalError

from seed_agents.server.background import Background
from seed_agents.server.live.hub import NEWS_MISSED, OWN_RUN_STATUS, RUN_STATUS
from seed_agents.server.live.replies import REPLY_OVER
from seed_agents.server.live.turn import LiveTurn
from seed_agents.server.metrics import RUN_CHANGES, RUNS_HERE
from seed_agents.server.runs import endings, steps, waits
from seed_agents.server.runs.engine import Engine
from seed_agents.server.runs.model_step import unfinished_reply
from seed_agents.server.runs.queue import RunOver
from seed_agents.server.runs.recovery import UNEXPECTED, Recovery
from seed_agents.server.runs.timers import OUTAGE_PAUSE_SECONDS, Timers
from seed_agents.server.runs.titles import improve_title
from seed_agents.server.store import runs
from seed_agents.server.store.database import Transaction

if TYPE_CHECKING:
    from seed_agents.server.server import Server

logger = logging.getLogger(__name__)

LONGEST_PAUSE_SECONDS = 60
MOST_LOST_STEPS = 20
"""How often a step is tried whose result the database will not take. Each try may cost a model request."""


class Runner:
    def __init__(self, server: "Server") -> None:
        self.timers = Timers(server.db, runs.soonest_wake, partial(server.db.write, waits.wake_those_due))
        self._server = server
        self.engine = Engine(server.settings, server.db.worker, self._step)
        self._steps: dict[str, asyncio.Task[bool]] = {}
        self._turns: dict[str, LiveTurn] = {}
        self._at_rest: WeakValueDictionary[str, asyncio.Event] = WeakValueDictionary()
        self._stepping: WeakValueDictionary[tuple[str, int], asyncio.Lock] = WeakValueDictionary()
        self._lost_steps: Counter[str] = Counter()
        self._starting = Background()
        """Apart from the server's, which is cancelled before steps have had their time to finish."""
        self._closing = False
        RUNS_HERE.set_function(lambda: len(set(self.engine.driving)))
        server.hub.listeners[RUN_STATUS].add(self._on_status)
        server.hub.listeners[OWN_RUN_STATUS].add(self._on_own_status)
        server.hub.listeners[NEWS_MISSED].add(self._look_again)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self.engine.launch()
        try:
            recovery = Recovery(self._server.db, self.engine, self._server.wrench.in_hand)
            await recovery.resume_own()
            self._server.background.start(recovery.keep())
            yield
        finally:
            self._closing = True
            if self._steps:
                await asyncio.wait(self._steps.values(), timeout=self._server.settings.seconds_to_drain)
            for step in self._steps.values():
                step.cancel()
            await self._starting.cancel()
            await self.engine.shut_down()

    def live_turn(self, run: Row) -> LiveTurn:
        if run.id not in self._turns:
            self._turns[run.id] = LiveTurn(self._server.hub, run)
        return self._turns[run.id]

    async def outcome(self, run_id: str) -> Row | None:
        """Waits until the run has parked or ended. None if it has been deleted."""
        while True:
            at_rest = self._at_rest.setdefault(run_id, asyncio.Event())
            run = await self._server.db.glance(runs.find, run_id)
            if run is None or run.status not in runs.ACTIVE:
                return run
            await at_rest.wait()
            # An event that is still listed means only that news was missed.
            if self._at_rest.get(run_id) is not at_rest:
                return await self._server.db.glance(runs.find, run_id)
            at_rest.clear()

    async def cancel(self, account: str, **equal: str) -> bool:
        """Cancel the runs whose columns match, and all below them, keeping what they had streamed."""
        for live in self._turns.values():
            if live.run.account == account:
                live.flush()
        replies = {
            reply.source.run_id: unfinished
            for reply in self._server.replies
            if reply.source.account == account and (unfinished := unfinished_reply(reply))
        }
        return await self._server.db.write(endings.cancel, replies, **equal)

    def _on_status(self, run_id: str, status: str) -> None:
        self._let_go(run_id)
        if status not in runs.EXECUTING and (at_rest := self._at_rest.pop(run_id, None)):
            at_rest.set()

    def _on_own_status(self, run: Row) -> None:
        RUN_CHANGES.labels(run.status).inc()
        if run.status in runs.EXECUTING:
            self._starting.start(self._start(run.id, run.segment))
        elif run.wake_at is not None:
            self.timers.changed.set()
        elif run.status == "succeeded" and run.parent_run_id is None:
            self._server.background.start(improve_title(self._server, run))

    def _look_again(self) -> None:
        for at_rest in self._at_rest.values():
            at_rest.set()

    async def _start(self, run_id: str, segment: int) -> None:
        try:
            await self.engine.start_at_once(run_id, segment)
        except OperationalError as error:
            logger.warning("Run %s will start when the database works again: %s", run_id, error.orig)

    def _let_go(self, run_id: str) -> None:
        if step := self._steps.pop(run_id, None):
            step.cancel()
        self._lost_steps.pop(run_id, None)
        self._drop_turn(run_id)
        self._server.replies.end(run_id)

    def _drop_turn(self, run_id: str) -> None:
        if live := self._turns.pop(run_id, None):
            live.flush()
            self._server.hub.tell(REPLY_OVER, run_id)

    async def _step(self, run_id: str, segment: int) -> bool:
        """Whether the run has more to do. The work is a task of its own, so that Stop can cut it off."""
        async with self._stepping.setdefault((run_id, segment), asyncio.Lock()):
            step = asyncio.create_task(self._advance(run_id, segment))
            await asyncio.wait([step])
        if self._closing:
            # Leaves the workflow pending, for the next start or another worker to resume.
            raise asyncio.CancelledError
        goes_on = not step.cancelled() and step.result()
        if not goes_on and self._steps.get(run_id) is step:
            self._let_go(run_id)
        return goes_on

    async def _advance(self, run_id: str, segment: int) -> bool:
        try:
            return await self._take_step(run_id, segment)
        except OperationalError as error:
            # The database is away or its disk is full. That is no fault of the run's, so it waits.
            logger.warning("Run %s will go on when the database works again: %s", run_id, error.orig)
            self._drop_turn(run_id)
            lost = self._lost_steps[run_id]
            await asyncio.sleep(min(OUTAGE_PAUSE_SECONDS * 2 ** max(lost - 1, 0), LONGEST_PAUSE_SECONDS))
            return True

    async def _take_step(self, run_id: str, segment: int) -> bool:
        server, task = self._server, asyncio.current_task()
        assert task

        def begin(tx: Transaction) -> Row | None:
            # In commit order, so that the segment of a run that has parked is never taken for its next.
            if run := steps.begin(tx, server.settings, run_id, segment):
                tx.after_commit(self._adopt, run_id, task)
            return run

        run = None
        try:
            run = None if self._closing else await server.db.write(begin)
            return bool(run and await steps.take(server, run))
        except RunOver:
            return False
        except Exception as error:
            if run:
                self._lost_steps[run_id] += 1
            if isinstance(error, OperationalError) and self._lost_steps[run_id] < MOST_LOST_STEPS:
                raise
            logger.exception("Run %s failed.", run_id)
            await server.db.write(endings.fail_if_executing, run_id, UNEXPECTED)
            return False

    def _adopt(self, run_id: str, step: asyncio.Task[bool]) -> None:
        self._steps[run_id] = step
        if self._closing:
            step.cancel()
