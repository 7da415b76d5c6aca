"""Transactions, run on threads so that the event loop never waits for the database."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from secrets import randbelow
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection, Engine, Executable, Row, event, text
from sqlalchemy.exc import NoResultFound

from seed_agents.database import Store, open_database
from seed_agents.protocol.signing import now_ms
from seed_agents.server.live.hub import OWN_RUN_STATUS, RUN_STATUS, Audience, Hub, News, Notice
from seed_agents.server.store.statements import rows_of
from seed_agents.server.workers.locks import PRESENCE, WRITER, holders_sql
from seed_agents.server.workers.post import Post

P = ParamSpec("P")
T = TypeVar("T")
Vetting = Callable[["Transaction", str], None]
"""Refuses work for an account that no request of its own has asked for, if the account may have none."""

READERS = 4
ROWS_AT_A_GLANCE = 256
MIGRATIONS = Path(__file__).with_name("migrations")
STORE = Store("server/agents.db", "public", MIGRATIONS)
ONLY_WORKER = "local"
_OPENINGS = {
    # The driver alone would begin only at the first write, leaving earlier reads outside.
    ("sqlite", "read"): "BEGIN DEFERRED",
    ("sqlite", "write"): "BEGIN IMMEDIATE",
    ("postgresql", "read"): "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ",
    # Writes take turns across workers, as on SQLite, so none can act on what another is changing.
    ("postgresql", "write"): f"SELECT pg_advisory_xact_lock({WRITER}, 0)",
}
"""What begins a transaction, so that it sees one state of the database throughout."""
_SQLITE_TUNING = """
    -- Sync at checkpoints, not at each commit. Only a power cut can lose a commit then.
    PRAGMA synchronous = NORMAL;
    -- In KiB, for each connection. The system's cache holds the same pages for all of them.
    PRAGMA cache_size = -256;
"""


def tune_sqlite(engine: Engine) -> None:
    if engine.name == "sqlite":
        event.listen(engine, "connect", lambda connection, _: connection.executescript(_SQLITE_TUNING))
        engine.dispose()


class Transaction:
    def __init__(self, connection: Connection, db: "Database") -> None:
        self.connection = connection
        self.worker = db.worker
        self.now = now_ms()
        self.effects: list[Callable[[], object]] = []
        self.news: list[News] = []
        self._hub = db.hub
        self.vet = db.vet

    def execute(self, statement: Executable, /, **values: Any) -> None:
        rows_of(self.connection, statement, values, None)

    def all(self, statement: Executable, /, **values: Any) -> Sequence[Row]:
        return rows_of(self.connection, statement, values, None)

    def first(self, statement: Executable, /, **values: Any) -> Row | None:
        found = rows_of(self.connection, statement, values, 1)
        return found[0] if found else None

    def one(self, statement: Executable, /, **values: Any) -> Row:
        if not (found := rows_of(self.connection, statement, values, 1)):
            raise NoResultFound
        return found[0]

    def after_commit(self, effect: Callable[P, object], *args: P.args, **kwargs: P.kwargs) -> None:
        """Call `effect` on this worker's loop if this commits. Effects of writes run in commit order."""
        self.effects.append(partial(effect, *args, **kwargs))

    def tell(self, *news: Any) -> None:
        """If this write commits, every worker hears the news."""
        self.news.append(news)
        self.after_commit(self._hub.hear, *news)

    def publish(self, notice: Notice) -> None:
        self.tell(*notice.news)

    def admit(self, audience: Audience) -> None:
        """From this commit on, open sockets hear of the agent only if they belong to `audience`."""
        self.tell(*audience.news)

    def tell_runner(self, run: Row) -> None:
        self.tell(RUN_STATUS, run.id, run.status)
        self.after_commit(self._hub.hear, OWN_RUN_STATUS, run)

    def living_workers(self) -> set[str]:
        if self.worker == ONLY_WORKER:
            return {ONLY_WORKER}
        return {self.worker, *(worker for (worker,) in self.all(text(holders_sql(PRESENCE))))}

    def apply_effects(self) -> None:
        for effect in self.effects:
            effect()


class _TooLongForAGlance(Exception):
    pass


class _Glance(Transaction):
    def all(self, statement: Executable, /, **values: Any) -> Sequence[Row]:
        found = rows_of(self.connection, statement, values, ROWS_AT_A_GLANCE + 1)
        if len(found) > ROWS_AT_A_GLANCE:
            raise _TooLongForAGlance
        return found


class Database:
    def __init__(self, url: str, hub: Hub, vet: Vetting = lambda _tx, _account: None) -> None:
        self.vet = vet
        # Parameters hold people's messages, which do not belong in a logged error.
        self._engine = open_database(url, MIGRATIONS, hide_parameters=True)
        tune_sqlite(self._engine)
        self.hub = hub
        self._loop = asyncio.get_running_loop()
        self._readers = ThreadPoolExecutor(READERS, "store-reader")
        # One writer: the database takes one at a time anyway, and frames then go out in commit order.
        self._writer = ThreadPoolExecutor(1, "store-writer")
        self.worker = ONLY_WORKER if self._engine.name == "sqlite" else str(randbelow(2**31))
        """This process, among those that share the database."""
        self.post = None
        if self.worker != ONLY_WORKER:
            self.post = Post(self.worker, hub, self._engine, self._writer.submit)

    def read(
        self, work: Callable[Concatenate[Transaction, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> asyncio.Future[T]:
        return self._loop.run_in_executor(self._readers, self._transact, "read", work, args, kwargs)

    async def glance(
        self, work: Callable[Concatenate[Transaction, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """A read by index. On SQLite it waits for no one, and is cheaper than a thread.

        If it meets a long list, it begins again on a thread.
        """
        if not self.post:
            driver = self._glancing.connection.cursor()
            driver.execute("BEGIN")
            try:
                return work(_Glance(self._glancing, self), *args, **kwargs)
            except _TooLongForAGlance:
                pass
            finally:
                driver.connection.rollback()
        return await self.read(work, *args, **kwargs)

    @cached_property
    def _glancing(self) -> Connection:
        """The loop's own, as taking one from the pool costs as much as a query."""
        return self._engine.connect()

    def write(
        self, work: Callable[Concatenate[Transaction, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> asyncio.Future[T]:
        """Queue a write. It takes its place in line now, and runs even if the caller is cancelled."""
        if self.post:
            committed = self._loop.run_in_executor(
                self._writer, self._post_write, self.post, work, args, kwargs
            )
            queued = self._loop.create_task(_settled(self.post, committed))
        else:
            queued = self._loop.run_in_executor(self._writer, self._transact, "write", work, args, kwargs)
        # A caller that has been cancelled has no use for the error, and asyncio would log it as lost.
        queued.add_done_callback(lambda done: done.cancelled() or done.exception())
        return asyncio.shield(queued)

    def connect_arguments(self) -> dict[str, Any]:
        """What the driver needs for a connection outside the pool."""
        arguments = self._engine.dialect.create_connect_args(self._engine.url)[1]
        return {name: value for name, value in arguments.items() if name != "context"}

    def drop_connections(self) -> None:
        self._engine.dispose()

    def close(self) -> None:
        self._readers.shutdown()
        self._writer.shutdown()
        if "_glancing" in vars(self):
            self._glancing.close()
        self._engine.dispose()

    @contextmanager
    def _transaction(self, mode: str) -> Iterator[Transaction]:
        with self._engine.begin() as connection:
            opening = _OPENINGS[self._engine.name, mode]
            if opening == _OPENINGS["sqlite", "read"]:
                # It takes no lock, so there is no error for SQLAlchemy to translate.
                connection.connection.cursor().execute(opening)
            else:
                connection.exec_driver_sql(opening)
            yield Transaction(connection, self)

    def _transact(self, mode: str, work: Callable[..., T], args: tuple, kwargs: dict) -> T:
        with self._transaction(mode) as tx:
            result = work(tx, *args, **kwargs)
        if tx.effects:
            self._loop.call_soon_threadsafe(tx.apply_effects)
        return result

    def _post_write(self, post: Post, work: Callable[..., T], args: tuple, kwargs: dict) -> tuple[T, int]:
        number = 0
        try:
            with self._transaction("write") as tx:
                result = work(tx, *args, **kwargs)
                if tx.effects:
                    number = post.enclose(tx.connection, tx.news, tx.apply_effects)
        except BaseException:
            post.forget(number)
            raise
        return result, number


async def _settled(post: Post, committed: Awaitable[tuple[T, int]]) -> T:
    result, number = await committed
    await post.settle(number)
    return result
