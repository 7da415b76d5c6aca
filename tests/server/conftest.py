import sqlite3

import pytest
from sqlalchemy import Engine, event


@pytest.fixture
def selects():
    """What SQLite has been asked to read, on the connections that this process opens from now on."""
    seen = []

    def trace(connection, _record):
        if isinstance(connection, sqlite3.Connection):
            connection.set_trace_callback(lambda sql: sql.startswith("SELECT") and seen.append(sql))

    event.listen(Engine, "connect", trace)
    yield seen
    event.remove(Engine, "connect", trace)
