"""A real Postgres of the tests' own, on loopback."""

import atexit
import os
import shutil
import subprocess
from functools import cache
from itertools import count
from pathlib import Path
from tempfile import mkdtemp

import psycopg

from tests.support.product import free_ports


def program(name):
    """Debian keeps the server's programs off PATH."""
    folders = [*map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)), os.environ["PATH"]]
    found = shutil.which(name, path=os.pathsep.join(folders))
    assert found, f"{name} was not found: install PostgreSQL 14 or later."
    return found


class Postgres:
    def __init__(self, within=None):
        self.folder = Path(mkdtemp(prefix="seed-agents-postgres-", dir=within))
        [self.port] = free_ports(1)
        self._numbers = count()
        # Postgres refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self.folder, self._user)
        self._run(
            "initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"
        )
        self.start()

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k '' -c fsync=off -c max_connections=200"
        self._run("pg_ctl", "start", "--log", self.folder / "log", "--options", options)

    def stop(self, mode="fast"):
        self._run("pg_ctl", "stop", "--mode", mode)

    @property
    def is_running(self):
        return (self.folder / "postmaster.pid").exists()

    def new_database(self):
        """Its URL."""
        name = f"test_{next(self._numbers)}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def close(self):
        if self.is_running:
            self.stop("immediate")
        shutil.rmtree(self.folder)

    def _url(self, database):
        return f"postgresql://postgres@127.0.0.1:{self.port}/{database}"

    def _run(self, name, *arguments):
        command = [program(name), "--pgdata", self.folder, *arguments]
        done = subprocess.run(command, user=self._user, cwd=self.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


@cache
def shared_postgres():
    """For every test in this process that does not stop it."""
    postgres = Postgres()
    atexit.register(postgres.close)
    return postgres


@cache
def database_for(data_dir):
    """The URL of the Postgres database that goes with a data folder."""
    return shared_postgres().new_database()
