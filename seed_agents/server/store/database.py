"""Transactions, run on threads so that the event loop never waits for the database."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection, Engine, Executable, Row, event

from seed_agents.database import open_database
from seed_agents.protocol.signing import now_ms
from seed_agents.server.live.hub import Audience, Hub, Notice

P = ParamSpec("P")
T = TypeVar("T")

READERS = 4
MIGRATIONS = Path(__file__).with_name("migrations")


def spare_disk_syncs(engine: Engine) -> None:
    """Have SQLite sync at checkpoints, not at each commit. Only a power cut can lose a commit then."""
    if engine.name == "sqlite":
        event.listen(
            engine, "connect", lambda connection, _: connection.execute("PRAGMA synchronous = NORMAL")
        )
        engine.dispose()


class Transaction:
    def __init__(self, connection: Connection, hub: Hub) -> None:
        self.connection = connection
        self.now = now_ms()
        self.effects: list[Callable[[], object]] = []
        self._hub = hub

    def execute(self, statement: Executable, /, **values: Any) -> None:
        self.connection.execute(statement, values)

    def all(self, statement: Executable, /, **values: Any) -> Sequence[Row]:
        return self.connection.execute(statement, values).all()

    def first(self, statement: Executable, /, **values: Any) -> Row | None:
        return self.connection.execute(statement, values).first()

    def one(self, statement: Executable, /, **values: Any) -> Row:
        return self.connection.execute(statement, values).one()

    def after_commit(self, effect: Callable[P, object], *args: P.args, **kwargs: P.kwargs) -> None:
        """Call `effect` on the event loop if this commits. Effects of writes run in commit order."""
        self.effects.append(partial(effect, *args, **kwargs))

    def publish(self, notice: Notice) -> None:
        self.after_commit(self._hub.publish, notice)

    def admit(self, audience: Audience) -> None:
        """From this commit on, open sockets hear of the agent only if they belong to `audience`."""
        self.after_commit(self._hub.admit, audience)

    def tell_runner(self, run: Row) -> None:
        self.after_commit(self._hub.on_run_status, run)


class Database:
    def __init__(self, url: str, hub: Hub) -> None:
        # Parameters hold people's messages, which do not belong in a logged error.
        self._engine = open_database(url, MIGRATIONS, hide_parameters=True)
        spare_disk_syncs(self._engine)
        self._hub = hub
        self._loop = asyncio.get_running_loop()
        self._readers = ThreadPoolExecutor(READERS, "store-reader")
        # One writer: SQLite takes one at a time anyway, and frames then go out in commit order.
        self._writer = ThreadPoolExecutor(1, "store-writer")

    def read(
        self, work: Callable[Concatenate[Transaction, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> asyncio.Future[T]:
        return self._loop.run_in_executor(self._readers, self._transact, "DEFERRED", work, args, kwargs)

    def write(
        self, work: Callable[Concatenate[Transaction, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> asyncio.Future[T]:
        """Queue a write. It takes its place in line now, and runs even if the caller is cancelled."""
        queued = self._loop.run_in_executor(self._writer, self._transact, "IMMEDIATE", work, args, kwargs)
        # A caller that has been cancelled has no use for the error, and asyncio would log it as lost.
        queued.add_done_callback(asyncio.Future.exception)
        return asyncio.shield(queued)

    def close(self) -> None:
        self._readers.shutdown()
        self._writer.shutdown()
        self._engine.dispose()

    def _transact(self, sqlite_mode: str, work: Callable[..., T], args: tuple, kwargs: dict) -> T:
        with self._engine.begin() as connection:
            if self._engine.name == "sqlite":
                # The driver alone would begin only at the first write, leaving earlier reads outside.
                connection.connection.cursor().execute(f"BEGIN {sqlite_mode}")
            tx = Transaction(connection, self._hub)
            result = work(tx, *args, **kwargs)
        if tx.effects:
            self._loop.call_soon_threadsafe(_run_all, tx.effects)
        return result


def _run_all(effects: list[Callable[[], object]]) -> None:
    for effect in effects:
        effect()
