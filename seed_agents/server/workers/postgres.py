"""A worker's place in a service on Postgres.

Each holds an advisory lock on the connection that it listens on. Postgres lets go of it when the process
dies, or has been silent for too long.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager, suppress

from psycopg import AsyncConnection, Error

from seed_agents.protocol.errors import SeedAgentsError
from seed_agents.server.live.hub import JOINED
from seed_agents.server.store.database import Database
from seed_agents.server.workers.locks import LEADER, PRESENCE, VOLUME, holders_sql
from seed_agents.server.workers.membership import Membership
from seed_agents.server.workers.post import CHANNEL, Post

logger = logging.getLogger(__name__)

BEAT_SECONDS = 0.5
LONGEST_SILENCE = "30s"


class PostgresMembership(Membership):
    def __init__(self, db: Database, post: Post, volume: int) -> None:
        self.connected = False
        self._db, self._post, self._volume = db, post, volume
        self._leads, self._follows = asyncio.Event(), asyncio.Event()

    async def whenever_leading(self, lead: Callable[[], Coroutine[None, None, None]]) -> None:
        while await self._leads.wait():
            # The lead may have been lost again before this task woke.
            if not self._leads.is_set():
                continue
            self._follows.clear()
            leading = asyncio.create_task(lead())
            try:
                await self._follows.wait()
            finally:
                leading.cancel()
                await asyncio.wait([leading])

    @asynccontextmanager
    async def held(self) -> AsyncIterator[None]:
        keeping = asyncio.create_task(self._keep(await self._join()))
        try:
            yield
        finally:
            keeping.cancel()
            await asyncio.wait([keeping])

    async def _join(self) -> AsyncConnection:
        connection = await AsyncConnection.connect(**self._db.connect_arguments(), autocommit=True)
        try:
            await connection.execute(
                "SELECT set_config('idle_session_timeout', %s, false)", (LONGEST_SILENCE,)
            )
            await connection.execute("SELECT pg_advisory_lock_shared(%s, %s)", (VOLUME, self._volume))
            volumes = await (await connection.execute(holders_sql(VOLUME).encode())).fetchall()
            if len(volumes) > 1:
                raise SeedAgentsError(
                    "A server with another data folder is using this database: "
                    "give every worker the same --data-dir, on a volume that they share."
                )
            # Shared, as Postgres may not yet have noticed that our last connection is gone.
            await connection.execute(
                "SELECT pg_advisory_lock_shared(%s, %s)", (PRESENCE, int(self._db.worker))
            )
            await connection.execute(f"LISTEN {CHANNEL}")
        except BaseException:
            await connection.close()
            raise
        self.connected = True
        self._post.start_listening()
        self._db.hub.relay((JOINED,))
        return connection

    async def _keep(self, connection: AsyncConnection) -> None:
        while True:
            try:
                await self._attend(connection)
            except Error as error:
                logger.warning("The connection to the database was lost, and will be made again: %s", error)
            finally:
                await connection.close()
            while not self.connected:
                await asyncio.sleep(BEAT_SECONDS)
                with suppress(Error, SeedAgentsError):
                    self._db.drop_connections()
                    connection = await self._join()

    async def _attend(self, connection: AsyncConnection) -> None:
        soon = asyncio.get_running_loop().call_soon
        try:
            while True:
                # Also the sign of life. The leader's tries succeed, and stack until its connection ends.
                bid = await connection.execute("SELECT pg_try_advisory_lock(%s, 0)", (LEADER,))
                if await bid.fetchone() == (True,):
                    self._leads.set()
                async for notification in connection.notifies(timeout=BEAT_SECONDS):
                    # As a callback, so that a listener's fault is logged and ends nothing.
                    soon(self._post.receive, notification.payload)
        finally:
            self.connected = False
            self._leads.clear()
            self._follows.set()
            self._post.stop_listening()
