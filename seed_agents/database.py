"""Opens a database and brings its tables up to date."""

import sqlite3
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, inspect, make_url, text
from sqlalchemy.schema import CreateSchema
from tenacity import Retrying, retry_if_exception_message, stop_after_delay, wait_random

from seed_agents.settings import is_postgres

BUSY_TIMEOUT_SECONDS = 30
_MIGRATION_LOCK = 0x5EED


class NewerDatabase(Exception):
    """A later version of the product has changed the tables."""


def sqlite_url(path: Path) -> str:
    """The URL of an SQLite file, which is created readable by its owner only."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Closing any descriptor of a file drops this process's SQLite locks on it, so never open one in use.
    if not path.exists():
        path.touch(mode=0o600)
    return URL.create("sqlite", database=str(path)).render_as_string()


@dataclass(frozen=True)
class Store:
    """A set of tables: an SQLite file in the data folder, or a schema of a Postgres database."""

    file: str
    schema: str
    migrations: Path

    def url(self, data_dir: Path, database_url: str | None) -> str:
        return database_url or sqlite_url(data_dir / self.file)


def connect(url: str, schema: str = "public", **engine_options: Any) -> Engine:
    if is_postgres(url):
        engine = create_engine(_with_timeouts(make_url(url)), **engine_options)
        event.listen(engine, "connect", partial(_configure_postgres, schema))
        event.listen(engine, "before_cursor_execute", _without_nul, retval=True)
    else:
        # The last connection used has its statements prepared and its pages cached.
        engine = create_engine(url, pool_use_lifo=True, **engine_options)
        event.listen(engine, "connect", _configure_sqlite)
    return engine


def open_database(url: str, migrations: Path, schema: str = "public", **engine_options: Any) -> Engine:
    """An engine whose tables are current.

    `migrations` holds Alembic revisions named `0001_what_it_does.py`, whose `revision` is that number.
    It needs no `env.py`.
    """
    engine = connect(url, schema, **engine_options)
    head = max(path.name.partition("_")[0] for path in migrations.glob("[0-9]*.py"))
    with engine.connect() as connection:
        revision = revision_of(connection) or ""
        if revision > head:
            raise NewerDatabase(
                "This data was saved by a newer Seed Agents: upgrade, or choose another folder or database."
            )
        if revision < head:
            upgrade(connection, migrations, head, schema)
    return engine


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.execute(f"PRAGMA busy_timeout = {BUSY_TIMEOUT_SECONDS * 1000}")
    # SQLite ignores the busy timeout when two processes switch a new file to WAL at the same moment.
    for attempt in Retrying(
        retry=retry_if_exception_message(match="database is locked"),
        wait=wait_random(0, 0.05),
        stop=stop_after_delay(BUSY_TIMEOUT_SECONDS),
        reraise=True,
    ):
        with attempt:
            connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA foreign_keys = ON")


def _with_timeouts(url: URL) -> URL:
    """So that a database that has vanished is an error in seconds, not a wait of hours."""
    usual = {"connect_timeout": "10", "keepalives_idle": "10", "tcp_user_timeout": "20000"}
    return url.set(query=usual | dict(url.query))


def _configure_postgres(schema: str, connection: Any, _record: object) -> None:
    connection.execute(f"SET search_path = {schema}")
    # A process that freezes in a transaction must not keep its locks.
    connection.execute(f"SET idle_in_transaction_session_timeout = '{BUSY_TIMEOUT_SECONDS}s'")
    connection.commit()


def _without_nul(
    _connection: object, _cursor: object, statement: str, values: Any, *_: object
) -> tuple[str, Any]:
    """Postgres has no NUL in text. Messages are stored as bytes, so this changes only titles and names."""

    def clean(value: Any) -> Any:
        match value:
            case str():
                return value.replace("\0", "\N{REPLACEMENT CHARACTER}")
            case dict():
                return {name: clean(each) for name, each in value.items()}
            case list():
                return list(map(clean, value))
        return value

    return statement, clean(values)


def revision_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(text("SELECT version_num FROM alembic_version"))


def upgrade(connection: Connection, migrations: Path, revision: str, schema: str) -> None:
    # Imported here because most starts have nothing to migrate, and Alembic is slow to load.
    from alembic.config import Config
    from alembic.runtime.environment import EnvironmentContext
    from alembic.script import ScriptDirectory

    if connection.dialect.name == "sqlite":
        # The driver starts no transaction for DDL. This one makes the upgrade all-or-nothing, and
        # makes a second process wait for it.
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    else:
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
        if not inspect(connection).has_schema(schema):
            connection.execute(CreateSchema(schema))
    scripts = ScriptDirectory(migrations, version_locations=[migrations])
    with EnvironmentContext(
        Config(), scripts, fn=lambda current, _: scripts._upgrade_revs(revision, current)
    ) as environment:
        environment.configure(connection, render_as_batch=True)
        environment.run_migrations()
    connection.commit()
