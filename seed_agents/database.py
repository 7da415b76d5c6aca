"""Opens a database and brings its tables up to date."""

import sqlite3
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, inspect, text
from tenacity import Retrying, retry_if_exception_message, stop_after_delay, wait_random

BUSY_TIMEOUT_SECONDS = 30


class NewerDatabase(Exception):
    """A later version of the product has changed the tables."""


def sqlite_url(path: Path) -> str:
    """The URL of an SQLite file, which is created readable by its owner only."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Closing any descriptor of a file drops this process's SQLite locks on it, so never open one in use.
    if not path.exists():
        path.touch(mode=0o600)
    return URL.create("sqlite", database=str(path)).render_as_string()


def open_database(url: str, migrations: Path, **engine_options: Any) -> Engine:
    """An engine whose tables are current.

    `migrations` holds Alembic revisions named `0001_what_it_does.py`, whose `revision` is that number.
    It needs no `env.py`.
    """
    engine = create_engine(url, **engine_options)
    if engine.dialect.name == "sqlite":
        event.listen(engine, "connect", _configure_sqlite)
    head = max(path.name.partition("_")[0] for path in migrations.glob("[0-9]*.py"))
    with engine.connect() as connection:
        revision = _revision(connection) or ""
        if revision > head:
            raise NewerDatabase(
                "This data was saved by a newer Seed Agents: upgrade, or choose another folder or database."
            )
        if revision < head:
            _upgrade(connection, migrations)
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


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(text("SELECT version_num FROM alembic_version"))


def _upgrade(connection: Connection, migrations: Path) -> None:
    # Imported here because most starts have nothing to migrate, and Alembic is slow to load.
    from alembic.config import Config
    from alembic.runtime.environment import EnvironmentContext
    from alembic.script import ScriptDirectory

    if connection.dialect.name == "sqlite":
        # The driver starts no transaction for DDL. This one makes the upgrade all-or-nothing, and
        # makes a second process wait for it.
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    scripts = ScriptDirectory(migrations, version_locations=[migrations])
    with EnvironmentContext(
        Config(), scripts, fn=lambda current, _: scripts._upgrade_revs("head", current)
    ) as environment:
        environment.configure(connection, render_as_batch=True)
        environment.run_migrations()
    connection.commit()
