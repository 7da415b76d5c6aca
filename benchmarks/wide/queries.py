"""Counts what the database reads for each store query, on a usual store and on one ten times as large.

A count shows a missing index better than a plan does, because it takes in the cascades of foreign keys.
"""

import argparse
import asyncio
import inspect
import pkgutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

import psycopg
from pydantic import TypeAdapter
from sqlalchemy import event, text
from sqlalchemy.exc import NoResultFound

from benchmarks.table import print_table
from benchmarks.wide.seeding import Seeded, Size, fill_store
from seed_agents.database import sqlite_url
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.records import SessionCursor
from seed_agents.server import store
from seed_agents.server.live.hub import Hub
from seed_agents.server.runs import deletion
from seed_agents.server.store import (
    agents,
    chats,
    events,
    firings,
    runs,
    sessions,
    statements,
    subagents,
    triggers,
)
from seed_agents.server.store.database import Database, Transaction
from seed_agents.server.store.tables import sessions as session_table
from seed_agents.settings import PostgresUrl, is_postgres
from tests.support.postgres import Postgres

Query = Callable[[], object]
PAGE = 5
_TUPLES_READ = text("SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class WHERE oid >= 16384")


def queries(tx: Transaction, ids: Seeded) -> dict[str, Query]:
    """Every store function whose arguments can be told from their names, and the ways the rest are used."""
    chat = sessions.page(tx, 1, top_level=True, agent_id=ids.other_agent_id)[0]
    known: dict[str, Any] = vars(ids) | {"root_run_id": ids.run_id, "limit": PAGE, "cursor": None}
    known |= {"session": chat, "part": chat, "visitor": "nobody"}
    known["run"] = runs.change_to(tx, ids.run_id, wait={"reason": "event"})
    known |= {"agent": agents.of(tx, chat), "trigger": triggers.of_agent(tx, ids.agent_id)[-1]}
    known |= {"agent_ids": [ids.agent_id], "kinds": ["log"], "workers": ["none"], "needle": b"", "by": 1}
    known |= dict.fromkeys(("seq", "call_seq", "first", "last", "since"), 1) | {"after": 2**48}
    known |= dict.fromkeys(("name", "key", "channel", "start", "source_type"), "none")
    known |= dict.fromkeys((f"{kind}_id" for kind in _OTHER_KINDS), "none")
    found: dict[str, Query] = {}
    for name, function in _store_functions():
        parameters = list(inspect.signature(function).parameters.values())[1:]
        needed = [each.name for each in parameters if each.default is each.empty]
        if known.keys() >= set(needed) and name not in _NEED_A_CHANNEL:
            found[name] = partial(function, tx, **{each: known[each] for each in needed})
    page = partial(sessions.page, tx, PAGE, top_level=True)
    cursor = SessionCursor(updated_before=chat.updated_at, id_before="")
    in_project = session_table.c.project_id == "none"
    return found | {
        "sessions.page, of an account": partial(page, account=ids.account),
        "sessions.page, after a cursor": partial(page, account=ids.account, cursor=cursor),
        "sessions.page, of an agent": partial(page, agent_id=ids.agent_id),
        "sessions.page, of a visitor": partial(page, agent_id=ids.agent_id, visitor="nobody"),
        "sessions.page, of a project": partial(page, account=ids.account, where=in_project),
        "sessions.page, of children": partial(page, top_level=False, parent_session_id=ids.session_id),
        "sessions.count, for its owner": partial(sessions.count, tx, ids.agent_id, None),
        "subagents.page": partial(subagents.page, tx, ids.account, PAGE, None),
        "subagents.page, of a project": partial(subagents.page, tx, ids.account, PAGE, None, in_project),
        "events.append": partial(events.append, tx, ids.session_id, 1, events.system_note("Hello.")),
        "events.between": partial(events.between, tx, ids.session_id, 0, PAGE, whole=False),
        "chats.of": partial(chats.of, tx, "none", ""),
        "runs.tree": partial(runs.tree, tx, root_run_id=ids.run_id),
        "runs.children": partial(runs.children, tx, ids.run_id),
        "runs.newest_roots, of a session": partial(runs.newest_roots, tx, PAGE, session_id=ids.session_id),
        "runs.newest_roots, of an agent": partial(runs.newest_roots, tx, PAGE, agent_id=ids.agent_id),
        "runs.newest_roots, that wait": partial(
            runs.newest_roots, tx, PAGE, agent_id=ids.agent_id, status="waiting"
        ),
        "runs.newest_roots, of a visitor": partial(
            runs.newest_roots, tx, PAGE, agent_id=ids.agent_id, visitor="nobody"
        ),
        "runs.live_from, a session": partial(runs.live_from, tx, home_session_id=ids.session_id),
        "runs.live_from, a run": partial(runs.live_from, tx, id=ids.run_id),
        "firings.count_of, a minute": partial(firings.count_of, tx, ids.trigger_id, tx.now - 60_000),
        "firings.count_of, a thread": partial(firings.count_of, tx, ids.trigger_id, author="a", thread="b"),
        # The chat has no attachments, so it needs no folders.
        "deletion.delete_session": partial(deletion.delete_session, tx, chat, cast(Any, None)),
        "deletion.delete_agent": partial(deletion.delete_agent, tx, known["agent"]),
    }


_NEED_A_CHANNEL = ("bindings.note_handled",)
_OTHER_KINDS = ("approval", "attachment", "binding", "chat", "firing", "successor", "upload", "project")


def _store_functions() -> Iterator[tuple[str, Callable[..., object]]]:
    for found in pkgutil.iter_modules(store.__path__):
        module = import_module(f"{store.__name__}.{found.name}")
        for name, function in inspect.getmembers(module, inspect.isfunction):
            is_own = function.__module__ == module.__name__ and not name.startswith("_")
            if is_own and next(iter(inspect.signature(function).parameters), None) == "tx":
                yield f"{found.name}.{name}", function


def work_of(tx: Transaction, query: Query) -> int:
    """SQLite's steps, or the rows and index entries that Postgres read. What it changed is undone."""
    with tx.connection.begin_nested() as savepoint, _counting(tx) as count:
        before = count()
        with suppress(Refusal, NoResultFound):
            if isinstance(result := query(), Iterator):
                next(result, None)
        work = count() - before
        savepoint.rollback()
    return work


@contextmanager
def _counting(tx: Transaction) -> Iterator[Callable[[], int]]:
    if tx.connection.dialect.name != "sqlite":
        yield lambda: int(tx.one(_TUPLES_READ)[0])
        return
    driver: Any = tx.connection.connection.driver_connection
    steps: list[None] = []
    driver.set_progress_handler(lambda: steps.append(None), 1)
    try:
        yield steps.__len__
    finally:
        driver.set_progress_handler(None, 1)


def plans_of(tx: Transaction, query: Query) -> str:
    sent: list[tuple[str, Any]] = []

    def note(_connection: object, _cursor: object, statement: str, values: Any, *_: object) -> None:
        sent.append((statement, values))

    with tx.connection.begin_nested() as savepoint:
        # Otherwise, a statement that has run before would go past the listener.
        statements._used.clear()
        event.listen(tx.connection, "before_cursor_execute", note)
        query()
        event.remove(tx.connection, "before_cursor_execute", note)
        savepoint.rollback()
    explain = "EXPLAIN QUERY PLAN" if tx.connection.dialect.name == "sqlite" else "EXPLAIN"
    lines = (
        row[-1] for sql, values in sent for row in tx.connection.exec_driver_sql(f"{explain} {sql}", values)
    )
    return "\n".join(lines)


async def work_in(url: str, size: Size, explained: str = "") -> dict[str, int]:
    """Seeds the empty database at `url`."""

    def count(tx: Transaction, ids: Seeded) -> dict[str, int]:
        named = queries(tx, ids)
        for name in (each for each in named if explained and each.startswith(explained)):
            print(f"{name}, on {tx.connection.dialect.name}, {size.sessions:,} chats:")
            print(plans_of(tx, named[name]), end="\n\n")
        work = {name: work_of(tx, query) for name, query in named.items()}
        tx.effects.clear()
        return work

    with closing(Database(url, Hub())) as db:
        ids = await db.write(fill_store, "someone", "scripted", size, 1)
        if is_postgres(url):
            # Autovacuum would do it within a minute. Nothing analyses an SQLite store.
            with psycopg.connect(**db.connect_arguments(), autocommit=True) as connection:
                connection.execute("VACUUM ANALYZE")
        return await db.write(count, ids)


def grows(small: int, large: int) -> bool:
    return large > 2 * small + 20


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.wide.queries", description=__doc__)
    parser.add_argument("--explain", default="", metavar="NAME", help="print the plans of these queries")
    explained = parser.parse_args().explain
    with ExitStack() as held:
        folder, postgres = (
            Path(held.enter_context(TemporaryDirectory())),
            held.enter_context(closing(Postgres())),
        )
        sizes = (Size(), Size().times(10))
        stores = [(sqlite_url(folder / f"{size.sessions}.db"), size) for size in sizes]
        stores += [
            (TypeAdapter(PostgresUrl).validate_python(postgres.new_database()), size) for size in sizes
        ]
        counts = [asyncio.run(work_in(url, size, explained)) for url, size in stores]
    rows = {name: [each[name] for each in counts] for name in counts[0]}
    growing = {name: row for name, row in rows.items() if grows(*row[:2]) or grows(*row[2:])}
    print(f"{len(growing)} of {len(rows)} queries read more from the large store.\n")
    print_table(
        ["Query", "SQLite steps, usual", "large", "Postgres rows, usual", "large"],
        ([f"`{name}`", *(f"{count:,}" for count in row)] for name, row in growing.items()),
    )


if __name__ == "__main__":
    main()
