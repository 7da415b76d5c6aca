"""A backup is a gzipped tar of the data folder, with every store in it as an SQLite file."""

import os
import shutil
import stat
import sys
import zlib
from contextlib import suppress
from fnmatch import fnmatch
from gzip import BadGzipFile
from pathlib import Path
from tempfile import NamedTemporaryFile, SpooledTemporaryFile, TemporaryDirectory

from seed_agents.cli.backup.tables import STORES, load_into_postgres, snapshot
from seed_agents.cli.checks import LaunchError, check_database_is_named
from seed_agents.settings import Settings

if sys.version_info >= (3, 11, 4):
    import tarfile
else:  # Debian 12's Python has no extraction filters.
    from backports import tarfile  # pyright: ignore

MARKER = "seed-agents-backup-1"
"""The first member. Its number is the format's version."""
_LEFT_OUT = (
    *(f"{store.file}*" for store in STORES),
    *("server/engine.db*", "server/locks", "server/unfinished", "server.lock", "web.lock"),
    *("server.origin", "web.origin", "on-postgres"),
)


def back_up(settings: Settings, destination: Path) -> None:
    """Tables go first, so that every file that they name was there before it is looked for."""
    folder = settings.data_dir
    if destination.exists():
        raise LaunchError(f"{destination} exists already: choose another name.")
    check_database_is_named(settings)
    if destination.resolve().is_relative_to(folder):
        raise LaunchError(f"A backup cannot be kept in the data folder {folder}: choose another place.")
    with (
        TemporaryDirectory(dir=destination.parent) as scratch,
        NamedTemporaryFile(dir=scratch, delete=False) as draft,
    ):
        with tarfile.open(fileobj=draft, mode="w:gz", compresslevel=1) as archive:
            archive.addfile(tarfile.TarInfo(MARKER))
            used = [s for s in STORES if snapshot(s, folder, settings.database_url, Path(scratch, s.schema))]
            if not (used and folder.is_dir()):
                raise LaunchError(
                    f"There is nothing to back up in {folder}: check --data-dir and --database-url."
                )
            for store in used:
                Path(scratch, store.schema).chmod(0o600)
                archive.add(Path(scratch, store.schema), store.file)
            _add_files(archive, folder, scratch)
        draft.flush()
        os.fsync(draft.fileno())
        Path(draft.name).rename(destination)


def restore(settings: Settings, source: Path) -> None:
    folder = settings.data_dir
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if any(folder.iterdir()):
        raise LaunchError(f"The data folder {folder} is not empty: restore into a new one with --data-dir.")
    with TemporaryDirectory(dir=folder) as scratch:
        unpacked = Path(scratch)
        _unpack(source, unpacked)
        if settings.database_url:
            load_into_postgres(unpacked, settings.database_url)
            for store in STORES:
                (unpacked / store.file).unlink(missing_ok=True)
            settings.postgres_marker.touch()
        for entry in list(unpacked.iterdir()):
            entry.rename(folder / entry.name)


def _unpack(source: Path, folder: Path) -> None:
    def as_ours(member: tarfile.TarInfo, path: str) -> tarfile.TarInfo:
        return tarfile.tar_filter(member, path).replace(uid=None, gid=None, uname=None, gname=None)  # pyright: ignore

    try:
        with tarfile.open(source, "r:gz") as archive:
            if (first := archive.next()) is None or first.name != MARKER:
                raise tarfile.ReadError("another kind of archive, or from a newer version")
            archive.extractall(folder, filter=as_ours)
            # The checksum is at the end.
            while archive.fileobj.read(2**20):
                pass
    except (tarfile.TarError, EOFError, BadGzipFile, zlib.error) as error:
        raise LaunchError(f"{source} is not a whole backup of Seed Agents ({error}).") from None
    (folder / MARKER).unlink()


def _add_files(archive: tarfile.TarFile, root: Path, scratch: str) -> None:
    """Sandboxed code may be changing its folder, so no link is followed and no path is opened twice."""
    for path, folders, files, descriptor in os.fwalk(root):
        for name in sorted([*folders, *files]):
            member = tarfile.TarInfo(Path(path, name).relative_to(root).as_posix())
            if not any(fnmatch(member.name, pattern) for pattern in _LEFT_OUT):
                with suppress(FileNotFoundError):
                    _add(archive, member, name, descriptor, scratch)
            elif name in folders:
                folders.remove(name)


def _add(archive: tarfile.TarFile, member: tarfile.TarInfo, name: str, folder: int, scratch: str) -> None:
    facts = os.stat(name, dir_fd=folder, follow_symlinks=False)
    member.mode, member.mtime = stat.S_IMODE(facts.st_mode), facts.st_mtime
    if stat.S_ISDIR(facts.st_mode):
        member.type = tarfile.DIRTYPE
        archive.addfile(member)
    elif stat.S_ISLNK(facts.st_mode):
        member.type, member.linkname = tarfile.SYMTYPE, os.readlink(name, dir_fd=folder)
        archive.addfile(member)
    elif stat.S_ISREG(facts.st_mode):
        descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
        # A tar states a file's size first, and the file may yet change.
        with os.fdopen(descriptor, "rb") as file, SpooledTemporaryFile(2**24, dir=scratch) as steady:
            shutil.copyfileobj(file, steady)
            member.size = steady.tell()
            steady.seek(0)
            archive.addfile(member, steady)
