"""What a service needs before it starts: valid settings, its data folder and its port."""

import errno
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, TypeVar

from filelock import FileLock, Timeout
from pydantic import ValidationError

from seed_agents.settings import Settings

S = TypeVar("S", bound=Settings)


class LaunchError(Exception):
    """Something the user can put right. The message is one sentence with the fix."""


def invalid_setting(variable: str, reason: str) -> LaunchError:
    # The value is left out: it may hold a password.
    return LaunchError(f"{variable} is not valid ({reason.rstrip('.')}): correct it or unset it.")


def load_settings(kind: type[S], **options: str | None) -> S:
    """Settings from the options given, then from the environment."""
    given: dict[str, Any] = {name: value.strip() for name, value in options.items() if value is not None}
    for name, value in given.items():
        # To the system, no host means every interface, and no folder means the working one.
        if not value:
            raise LaunchError(f"--{name.replace('_', '-')} is empty: give it a value or leave it out.")
    try:
        return kind(**given)
    except ValidationError as error:
        first = error.errors()[0]
        reason = first["msg"].removeprefix("Value error, ")
        if not first["loc"]:
            # A rule that spans settings names them itself.
            raise LaunchError(f"{reason}.") from None
        raise invalid_setting(f"SEED_AGENTS_{first['loc'][0]}".upper(), reason) from None


@contextmanager
def claim_data_dir(folder: Path, service: str, *, alone: bool = True) -> Iterator[None]:
    """Create the folder, owner-only. If `alone`, keep a second `service` out of it until the block ends."""
    # The wait lets the children of a killed command finish stopping.
    lock = FileLock(folder / f"{service}.lock", timeout=1.5)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
        if alone:
            lock.acquire()
    except Timeout:
        raise LaunchError(
            f"Another Seed Agents is using the data folder {folder}: "
            "stop it, or choose another with --data-dir."
        ) from None
    except OSError as error:
        reason = "It is a file" if isinstance(error, FileExistsError) else error.strerror
        raise LaunchError(
            f"Cannot write to the data folder {folder} ({reason}): choose another with --data-dir."
        ) from None
    try:
        yield
    finally:
        lock.release()


def check_database_is_named(settings: Settings) -> None:
    """Without its URL, a folder that is on Postgres would pass for empty, or show what it held before."""
    if settings.postgres_marker.exists() and not settings.database_url:
        raise LaunchError(
            f"The tables of {settings.data_dir} are in Postgres: give its --database-url, "
            f"or delete the file {settings.postgres_marker.name} there to go back to its SQLite files."
        )


def listen(host: str, port: int, port_option: str) -> socket.socket:
    try:
        return socket.create_server(
            (host, port),
            family=socket.AF_INET6 if ":" in host else socket.AF_INET,
            backlog=2048,
            dualstack_ipv6=host == "::",
        )
    except (OSError, TypeError, ValueError) as error:
        match getattr(error, "errno", None):
            case errno.EADDRINUSE:
                problem = f"Port {port} is in use: stop the program using it, or choose another"
            case errno.EACCES:
                problem = f"You may not listen on port {port}: choose one above 1023"
            case _:
                raise LaunchError(
                    f"Cannot listen on {host!r}: give --host an address of this machine, such as 127.0.0.1."
                ) from None
        raise LaunchError(f"{problem} with {port_option}.") from None


@contextmanager
def failures_explained(title: str, settings: Settings) -> Iterator[None]:
    from sqlalchemy.exc import SQLAlchemyError

    from seed_agents.database import NewerDatabase
    from seed_agents.protocol.errors import SeedAgentsError

    try:
        yield
    except (SeedAgentsError, NewerDatabase) as error:
        raise LaunchError(str(error)) from None
    except SQLAlchemyError as error:
        # The driver's own error is the short one, without SQL or links.
        reason = str(getattr(error, "orig", None) or error).splitlines()[0]
        raise LaunchError(
            f"The {title} cannot open its database ({reason}): "
            f"check --database-url if you gave one, or else the files in {settings.data_dir}."
        ) from None
    except PermissionError as error:
        raise LaunchError(
            f"The {title} may not use {error.filename}: fix its permissions or change --data-dir."
        ) from None
