"""Wakes parked runs when their time comes. The times are in the store, so they outlast the process."""

import asyncio
import logging
from contextlib import suppress

from seed_agents.protocol.signing import now_ms
from seed_agents.server.runs import waits
from seed_agents.server.store import runs
from seed_agents.server.store.database import Database

logger = logging.getLogger(__name__)

# The loop's clock stands still while the machine sleeps, so the wall clock is read again this often.
LONGEST_NAP_SECONDS = 30


class Timers:
    def __init__(self, db: Database) -> None:
        self.changed = asyncio.Event()
        """Set it when a run has been given a time."""
        self._db = db

    async def keep(self) -> None:
        while True:
            self.changed.clear()
            try:
                seconds = await self._wake_or_measure()
            except Exception:
                logger.exception("Runs whose time has come could not be woken.")
                seconds = LONGEST_NAP_SECONDS
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await self.changed.wait()

    async def _wake_or_measure(self) -> float:
        """Returns how long there is nothing to do."""
        soonest = await self._db.read(runs.soonest_wake)
        if soonest is None:
            return LONGEST_NAP_SECONDS
        if (left := soonest - now_ms()) <= 0:
            await self._db.write(waits.wake_those_due)
        return min(left / 1000, LONGEST_NAP_SECONDS)
