import pytest
from sqlalchemy import create_engine, text
from sqlalchemy.exc import OperationalError

from seed_agents.server.background import log_failure


def test_a_full_database_is_a_warning_and_anything_else_an_error(caplog):
    with create_engine("sqlite://").connect() as connection:
        connection.execute(text("PRAGMA max_page_count = 1"))
        with pytest.raises(OperationalError) as full:
            connection.execute(text("CREATE TABLE beds (name)"))
    log_failure("Nothing was indexed", full.value)
    log_failure("Nothing was indexed", KeyError("beds"))
    assert [(each.levelname, each.message, bool(each.exc_info)) for each in caplog.records] == [
        ("WARNING", "Nothing was indexed: database or disk is full", False),
        ("ERROR", "Nothing was indexed.", True),
    ]
