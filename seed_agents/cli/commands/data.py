"""The commands that back up, restore and move the data."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from seed_agents.cli.checks import LaunchError, claim_data_dir, failures_explained, load_settings
from seed_agents.cli.options import (
    DatabaseUrl,
    DataDir,
)
from seed_agents.cli.services import AgentsServer, Site
from seed_agents.cli.supervisor import interrupt_on_sigterm
from seed_agents.settings import Settings


def backup(file: Path, data_dir: DataDir = None, database_url: DatabaseUrl = None) -> None:
    """Write all data to FILE, keys included. Safe while Seed Agents is running.

    \b
    Example:
      seed-agents backup monday.tar.gz --data-dir ./agents
    """
    from seed_agents.cli.backup.archive import back_up

    with _working_on_data("backup", data_dir, database_url) as settings:
        back_up(settings, file)
    print(f"Backed up to {file}. It holds keys: keep it private.", file=sys.stderr)


def restore(file: Path, data_dir: DataDir = None, database_url: DatabaseUrl = None) -> None:
    """Put the backup in FILE into an empty data folder, and an empty database if one is named.

    \b
    Example:
      seed-agents restore monday.tar.gz --data-dir ./restored
    """
    from seed_agents.cli.backup import archive

    with _working_on_data("restore", data_dir, database_url) as settings:
        archive.restore(settings, file)
    print(f"Restored to {settings.data_dir}.", file=sys.stderr)


def move_to_postgres(database_url: DatabaseUrl, data_dir: DataDir = None) -> None:
    """Copy the SQLite tables of a stopped Seed Agents into an empty Postgres database.

    \b
    Example:
      seed-agents move-to-postgres --database-url postgresql://seed@localhost/seed
    """
    from seed_agents.cli.backup.tables import load_into_postgres

    with (
        _working_on_data("move", data_dir, database_url) as settings,
        claim_data_dir(settings.data_dir, AgentsServer.lock_name),
        claim_data_dir(settings.data_dir, Site.lock_name),
    ):
        assert settings.database_url
        load_into_postgres(settings.data_dir, settings.database_url)
        settings.postgres_marker.touch()
    print("Moved. From now on, start with this --database-url and the same data folder.", file=sys.stderr)


@contextmanager
def _working_on_data(job: str, data_dir: str | None, database_url: str | None) -> Iterator[Settings]:
    """Unlike a service, a job that is interrupted has failed."""
    interrupt_on_sigterm()
    try:
        settings = load_settings(Settings, data_dir=data_dir, database_url=database_url)
        with failures_explained(job, settings):
            yield settings
    except (LaunchError, OSError) as error:
        sys.exit(str(error))
