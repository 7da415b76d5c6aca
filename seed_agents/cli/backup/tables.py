"""Copies a store between SQLite and Postgres, in either direction."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection, MetaData, Table, bindparam, func, select

from seed_agents.accounts.tables import ACCOUNTS
from seed_agents.cli.checks import LaunchError
from seed_agents.database import Store, connect, open_database, revision_of, sqlite_url, upgrade
from seed_agents.server.store.database import STORE
from seed_agents.server.store.search_tables import NOTHING_INDEXED, is_of_index

STORES = (STORE, ACCOUNTS)
ROWS_AT_A_TIME = 200


def snapshot(store: Store, data_dir: Path, database_url: str | None, file: Path) -> bool:
    """Writes the store as it is at one moment to a new SQLite file. False if it has never been used."""
    if not (database_url or (data_dir / store.file).exists()):
        return False
    with _connected(store.url(data_dir, database_url), store) as source:
        if not database_url:
            source.exec_driver_sql("VACUUM INTO ?", (str(file),))
            return True
        source.execution_options(isolation_level="REPEATABLE READ")
        source.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
        if (revision := revision_of(source)) is None:
            return False
        with _connected(sqlite_url(file), store) as target:
            upgrade(target, store.migrations, revision, store.schema)
            _copy(_tables_in(target), source, target)
            target.commit()
    return True


def load_into_postgres(folder: Path, database_url: str) -> None:
    """From the SQLite files in a data folder. Either every store arrives, or no row does."""
    stores = [store for store in STORES if (folder / store.file).exists()]
    if not stores:
        raise LaunchError(f"There is no SQLite data in {folder}: check --data-dir.")
    for store in stores:
        open_database(store.url(folder, None), store.migrations).dispose()
        open_database(database_url, store.migrations, store.schema).dispose()
    with _connected(database_url, STORE) as target:
        for store in stores:
            target.exec_driver_sql(f"SET LOCAL search_path = {store.schema}")
            with _connected(store.url(folder, None), store) as source:
                tables = _tables_in(source)
                if any(target.execute(select(table).limit(1)).first() for table in tables):
                    raise LaunchError("That database already holds Seed Agents data: name an empty one.")
                _copy(tables, source, target)
                _continue_numbering(tables, target)
        target.commit()


@contextmanager
def _connected(url: str, store: Store) -> Iterator[Connection]:
    engine = connect(url, store.schema, hide_parameters=True)
    try:
        with engine.connect() as connection:
            yield connection
    finally:
        engine.dispose()


def _continue_numbering(tables: list[Table], postgres: Connection) -> None:
    """Rows that bring their own numbers leave a sequence behind, and it would give those out again."""
    for table in tables:
        if (number := table.autoincrement_column) is not None:
            sequence = func.pg_get_serial_sequence(table.name, number.name)
            postgres.execute(select(func.setval(sequence, func.max(number))))


def _tables_in(sqlite: Connection) -> list[Table]:
    """Read from the file, as a backup may be older than this program. Parents come first.

    Each database has its own form of the search index, so that is left for the server to make again.
    """
    found = MetaData()
    found.reflect(sqlite, only=lambda name, _: not is_of_index(name))
    return [table for table in found.sorted_tables if table.name != "alembic_version"]


def _copy(tables: list[Table], source: Connection, target: Connection) -> None:
    for table in tables:
        # A row may name a later one of its own table, so those links are made afterwards.
        links = [key.parent for key in table.foreign_keys if key.column.table is table]
        unlinked = dict.fromkeys(column.name for column in links)
        unread = {name: value for name, value in NOTHING_INDEXED.items() if name in table.c}
        rows = source.execute(select(table).execution_options(yield_per=ROWS_AT_A_TIME)).mappings()
        for some in rows.partitions():
            target.execute(table.insert(), [{**row, **unlinked, **unread} for row in some])
        for link in links:
            [key] = table.primary_key
            pairs = select(key.label("row_key"), link).where(link.is_not(None))
            if linked := [row._asdict() for row in source.execute(pairs)]:
                target.execute(table.update().where(key == bindparam("row_key")), linked)
