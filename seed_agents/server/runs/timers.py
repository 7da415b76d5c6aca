"""Acts when a time comes. The times are in the store, so they outlast the process."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

from sqlalchemy.exc import OperationalError

from seed_agents.protocol.signing import now_ms
from seed_agents.server.store.database import Database, Transaction

logger = logging.getLogger(__name__)

# The loop's clock stands still while the machine sleeps, so the wall clock is read again this often.
LONGEST_NAP_SECONDS = 30
OUTAGE_PAUSE_SECONDS = 1


class Timers:
    def __init__(
        self, db: Database, soonest: Callable[[Transaction], int | None], act: Callable[[], Awaitable[None]]
    ) -> None:
        self.changed = db.hub.wakeup("timers")
        """Set it when a time has been stored."""
        self._db = db
        self._soonest = soonest
        self._act = act

    async def keep(self) -> None:
        while True:
            self.changed.clear()
            try:
                seconds = await self._act_or_measure()
            except OperationalError as error:
                logger.warning("Timers will fire when the database works again: %s", error.orig)
                seconds = OUTAGE_PAUSE_SECONDS
            except Exception:
                logger.exception("Work whose time has come could not be started.")
                seconds = LONGEST_NAP_SECONDS
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await self.changed.wait()

    async def _act_or_measure(self) -> float:
        """Returns how long there is nothing to do."""
        soonest = await self._db.read(self._soonest)
        if soonest is None:
            return LONGEST_NAP_SECONDS
        if (left := soonest - now_ms()) <= 0:
            await self._act()
        return min(left / 1000, LONGEST_NAP_SECONDS)
