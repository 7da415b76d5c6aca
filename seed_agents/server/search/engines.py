"""All that differs between SQLite's FTS5 and Postgres's tsvector. No term has a quote or a space in it."""

from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import func, insert, select, text

from seed_agents.server.store.database import Transaction
from seed_agents.server.store.search_tables import passages

_INSERT = insert(passages)


class Fts5:
    AND, OR, BUT_NOT = " AND ", " OR ", " NOT "
    _LAST_ID = select(func.coalesce(func.max(passages.c.id), 0))
    # A trigger would make FTS5 write a segment for each row.
    _INDEX = text("INSERT INTO searchindex (rowid, terms) SELECT id, terms FROM searchpassage WHERE id > :id")
    matches = text("id IN (SELECT rowid FROM searchindex WHERE searchindex MATCH :expression)")

    def document(self, terms: Iterable[str]) -> str:
        return " ".join(terms)

    def phrase(self, terms: Sequence[str], is_open: bool) -> str:
        return f'"{" ".join(terms)}"{"*" * is_open}'

    def add(self, tx: Transaction, rows: list[dict[str, Any]]) -> None:
        last_id = tx.one(self._LAST_ID)[0]
        tx.connection.execute(_INSERT, rows)
        tx.execute(self._INDEX, id=last_id)

    def begin_search(self, tx: Transaction) -> None:
        """Its planner has no choice to make."""


class TsVector:
    AND, OR, BUT_NOT = " & ", " | ", " & !"
    matches = text("terms @@ CAST(:expression AS tsquery)")
    _BY_INDEX = select(
        func.set_config("enable_seqscan", "off", True),
        func.set_config("jit", "off", True),
        func.set_config("max_parallel_workers_per_gather", "0", True),
    )

    def document(self, terms: Iterable[str]) -> str:
        return " ".join([f"'{term}':{place}" for place, term in enumerate(terms, 1)])

    def phrase(self, terms: Sequence[str], is_open: bool) -> str:
        return " <-> ".join(f"'{term}'" for term in terms) + ":*" * is_open

    def add(self, tx: Transaction, rows: list[dict[str, Any]]) -> None:
        tx.connection.execute(_INSERT, rows)

    def begin_search(self, tx: Transaction) -> None:
        """The planner takes each prefix for a fixed share of the table, far more than a shelf holds."""
        tx.execute(self._BY_INDEX)


Engine = Fts5 | TsVector


def engine_of(tx: Transaction) -> Engine:
    return Fts5() if tx.connection.dialect.name == "sqlite" else TsVector()
