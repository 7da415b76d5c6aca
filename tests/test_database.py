import sqlite3
import stat
from contextlib import closing

import pytest
from sqlalchemy import inspect

from seed_agents.database import open_database, sqlite_url


@pytest.fixture
def migrations(tmp_path):
    folder = tmp_path / "migrations"
    folder.mkdir()
    add_revision(folder, 1, "op.execute('CREATE TABLE first (id INTEGER)')")
    return folder


def add_revision(folder, number, body):
    previous = f"{number - 1:04}" if number > 1 else None
    (folder / f"{number:04}_step.py").write_text(
        f"from alembic import op\nrevision = '{number:04}'\ndown_revision = {previous!r}\n"
        f"def upgrade():\n    {body}\n"
    )


@pytest.mark.parametrize("folder", ["data", "100% mine? #1 a%20b"])
def test_a_new_file_is_private_and_configured(tmp_path, migrations, folder):
    path = tmp_path / folder / "app.sqlite"
    with open_database(sqlite_url(path), migrations).connect() as connection:
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
        assert connection.exec_driver_sql("PRAGMA foreign_keys").scalar() == 1
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    with closing(sqlite3.connect(path)) as plain:
        assert plain.execute("SELECT * FROM first").fetchall() == []


def test_a_later_revision_is_applied_whole_or_not_at_all(tmp_path, migrations):
    url = sqlite_url(tmp_path / "app.sqlite")
    engine = open_database(url, migrations)
    create = "op.execute('CREATE TABLE second (id INTEGER)')"
    add_revision(migrations, 2, f"{create}; 1 / 0")
    with pytest.raises(ZeroDivisionError):
        open_database(url, migrations)
    assert not inspect(engine).has_table("second")
    add_revision(migrations, 2, create)
    assert inspect(open_database(url, migrations)).has_table("second")
