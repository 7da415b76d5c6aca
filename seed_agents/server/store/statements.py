"""Runs a statement. On SQLite, one that is used again goes straight to the driver.

SQLAlchemy still writes the SQL and converts the values. What is skipped is its bookkeeping for each
execution, which costs several times what SQLite does for a row found by index.
"""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import lru_cache
from itertools import islice
from typing import Any
from weakref import WeakSet

from sqlalchemy import Connection, Dialect, Executable, Row, Select, UpdateBase
from sqlalchemy.engine import result_tuple
from sqlalchemy.exc import DBAPIError

_used: WeakSet[Executable] = WeakSet()


def rows_of(
    connection: Connection, statement: Executable, values: dict[str, Any], most: int | None
) -> Sequence[Row]:
    dialect = connection.dialect
    if statement in _used and dialect.name == "sqlite":
        return _prepared(statement, tuple(values), dialect).run(connection, values, most)
    if isinstance(statement, Select | UpdateBase):
        _used.add(statement)
    with connection.execute(statement, values) as result:
        if not result.returns_rows:
            return []
        return result.all() if most is None else result.fetchmany(most)


class _Prepared:
    def __init__(self, statement: Any, names: tuple[str, ...], dialect: Dialect) -> None:
        compiled = self._compiled = statement.compile(dialect=dialect, column_keys=list(names))
        binds = {name: compiled.binds[name] for name in compiled.positiontup}
        self._constants = {name: bind.effective_value for name, bind in binds.items() if not bind.required}
        self._constants |= {column.key: column.default.arg for column in compiled.insert_prefetch}
        self._to_store = {
            name: convert
            for name, bind in binds.items()
            if (convert := bind.type.dialect_impl(dialect).bind_processor(dialect))
        }
        self._has_lists = any(bind.expanding for bind in binds.values())
        self._from_store = [
            (at, convert)
            for at, column in enumerate(statement.exported_columns)
            if (convert := column.type.dialect_impl(dialect).result_processor(dialect, None))
        ]
        self._as_row: Callable[[Any], Row] | None = None

    def run(self, connection: Connection, values: dict[str, Any], most: int | None) -> list[Row]:
        sql, parameters = self._bound(self._constants | values)
        try:
            with closing(connection.connection.cursor()) as cursor:
                found = list(islice(cursor.execute(sql, parameters), most))
                columns = cursor.description
        except sqlite3.Error as error:
            raise DBAPIError.instance(sql, None, error, sqlite3.Error) from error
        if found and not self._as_row:
            self._as_row = result_tuple([name for name, *_ in columns])
        return list(map(self._row, found))

    def _bound(self, values: dict[str, Any]) -> tuple[str, list[Any]]:
        sql, order, to_store = self._compiled.string, self._compiled.positiontup, self._to_store
        if self._has_lists:
            state = self._compiled.construct_expanded_state(values)
            sql, order, values = state.statement, state.positiontup, state.parameters
            to_store = to_store | state.processors
        return sql, [to_store[name](values[name]) if name in to_store else values[name] for name in order]

    def _row(self, stored: tuple[Any, ...]) -> Row:
        values = list(stored)
        for at, convert in self._from_store:
            values[at] = convert(values[at])
        return self._as_row(values)  # type: ignore


_prepared = lru_cache(maxsize=1024)(_Prepared)
