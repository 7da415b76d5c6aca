"""Finds work that nobody is doing: that of a dead worker, or what a database failure left behind."""

import asyncio
import logging
from collections.abc import Hashable, Iterable

from sqlalchemy import Row
from sqlalchemy.exc import OperationalError

from seed_agents.server.runs import endings
from seed_agents.server.runs.engine import Engine
from seed_agents.server.store import runs, user_calls
from seed_agents.server.store.database import Database, Transaction

logger = logging.getLogger(__name__)

LOOK_SECONDS = 0.5
LOOK_ALONE_SECONDS = 3
LOOKS_AT_A_SILENT_WORKER = 4
"""Enough for one that lost its connection, as all do when Postgres restarts, to make another."""
LOOKS_AT_AN_IDLE_RUN = 6
"""Enough for the engine, which polls once a second, to take up a workflow that it was handed."""
UNEXPECTED = {
    "code": "internal-error",
    "message": "The turn stopped because of an unexpected error. The server's log has the details.",
}


class Suspects:
    """What has been amiss at each of the last so many looks."""

    def __init__(self, looks: int) -> None:
        self._looks = looks
        self._seen: dict[Hashable, int] = {}

    def confirm(self, amiss: Iterable[Hashable]) -> set:
        self._seen = {each: self._seen.get(each, 0) + 1 for each in amiss}
        return {each for each, times in self._seen.items() if times >= self._looks}


class Recovery:
    def __init__(self, db: Database, engine: Engine, calls_in_hand: Iterable[str]) -> None:
        """`calls_in_hand` is a live view of the tool calls by people that this worker is running."""
        self._db, self._engine, self._calls_in_hand = db, engine, calls_in_hand
        self._silent = Suspects(LOOKS_AT_A_SILENT_WORKER)
        self._idle = Suspects(LOOKS_AT_AN_IDLE_RUN)

    async def resume_own(self) -> None:
        """The process may have died in a run's first step, of which the engine knows nothing."""
        for run in await self._db.read(runs.executing):
            if run.worker != self._db.worker:
                continue
            if await self._engine.has_given_up_on(run.id, run.segment):
                await self._db.write(endings.fail_if_executing, run.id, UNEXPECTED)
            else:
                await self._engine.start(run.id, run.segment)

    async def keep(self) -> None:
        while True:
            try:
                await self._look()
            except OperationalError:
                self._silent.confirm(())
            except Exception:
                logger.exception("Unattended runs could not be taken up.")
            await asyncio.sleep(LOOK_SECONDS if self._db.post else LOOK_ALONE_SECONDS)

    async def _look(self) -> None:
        me = self._db.worker
        working, calls, living = await self._db.read(_work_in_progress)
        dead = self._silent.confirm({each.worker for each in (*working, *calls)} - living)
        if orphans := dead and await self._db.write(_adopt, dead):
            logger.warning("Taking over the work of stopped workers: %s", ", ".join(sorted(dead)))
            await self._engine.adopt(dead)
            for run in orphans:
                await self._engine.start(run.id, run.segment)
        idle = {(run.id, run.segment) for run in working if run.worker == me}.difference(self._engine.driving)
        loose = {call.id for call in calls if call.worker == me}.difference(self._calls_in_hand)
        confirmed = self._idle.confirm(idle | loose)
        for run_id, segment in idle & confirmed:
            given_up = await self._engine.has_given_up_on(run_id, segment)
            await self._db.write(_start_over, run_id, segment, given_up)
        for call in calls:
            if call.id in confirmed:
                await self._db.write(user_calls.finish, call, user_calls.INTERRUPTED)


def _work_in_progress(tx: Transaction) -> tuple[Iterable[Row], Iterable[Row], set[str]]:
    return runs.executing(tx), user_calls.all_open(tx), tx.living_workers()


def _adopt(tx: Transaction, dead: set[str]) -> list[Row]:
    """The runs that were left to take. Several workers may try at once."""
    dead = dead - tx.living_workers()
    user_calls.interrupt_those_of(tx, dead)
    orphans = [run for run in runs.executing(tx) if run.worker in dead]
    for run in orphans:
        runs.change_to(tx, run.id, worker=tx.worker)
    return orphans


def _start_over(tx: Transaction, run_id: str, segment: int, given_up: bool) -> None:
    run = runs.find(tx, run_id)
    if run and run.status in runs.EXECUTING and (run.segment, run.worker) == (segment, tx.worker):
        if given_up:
            endings.fail(tx, run, UNEXPECTED)
        else:
            runs.change_to(tx, run_id, status="claimed", segment=segment + 1)
