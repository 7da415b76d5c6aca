"""A worker's place in the service. On SQLite it is the only one, and so the leader."""

from collections.abc import Callable, Coroutine
from contextlib import AbstractAsyncContextManager, nullcontext

from seed_agents.server.store.database import Database


class Membership:
    connected = True
    """Whether this worker hears the others."""

    def held(self) -> AbstractAsyncContextManager[None]:
        return nullcontext()

    async def whenever_leading(self, lead: Callable[[], Coroutine[None, None, None]]) -> None:
        """One worker at a time runs `lead`."""
        await lead()


def membership_of(db: Database, volume: int) -> Membership:
    """Workers that share a data folder have the same `volume`."""
    if db.post is None:
        return Membership()
    # The driver is slow to load.
    from seed_agents.server.workers.postgres import PostgresMembership

    return PostgresMembership(db, db.post, volume)
