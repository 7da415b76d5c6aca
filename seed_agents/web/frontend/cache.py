"""Folders in the user's cache, shared by every installation and process on the machine."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout
from platformdirs import user_cache_path


def cache_dir() -> Path:
    chosen = os.environ.get("SEED_AGENTS_CACHE_DIR", "").strip()
    return Path(chosen).expanduser().resolve() if chosen else user_cache_path("seed-agents", appauthor=False)


class Shelf:
    """Named folders of one kind. Beyond the `keep` most recently used, those nobody holds are deleted."""

    def __init__(self, folder: Path, *, keep: int) -> None:
        self._folder = folder
        self._keep = keep

    @contextmanager
    def hold(self, name: str) -> Iterator[Path]:
        """The folder called `name`, made if need be, and safe from deletion until the block ends."""
        entry = self._folder / name
        # The system releases a lease when its process dies, however it dies.
        lease = FileLock(entry / f"{uuid4().hex}.lease")
        self._folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self._folder / ".lock"):
            entry.mkdir(exist_ok=True)
            lease.acquire()
            self._prune()
        try:
            yield entry
        finally:
            with FileLock(self._folder / ".lock"):
                lease.release()
                Path(lease.lock_file).unlink(missing_ok=True)

    def _prune(self) -> None:
        # Taking a lease adds a file, so a folder's modification time is when it was last used.
        entries = [path for path in self._folder.iterdir() if path.is_dir()]
        entries.sort(key=lambda path: path.stat().st_mtime_ns, reverse=True)
        for entry in entries[self._keep :]:
            if not any(_is_held(lease) for lease in entry.glob("*.lease")):
                # Renamed first, so that an interruption leaves no half of a folder under its old name.
                shutil.rmtree(entry.rename(entry.with_name(uuid4().hex)))


def _is_held(lease: Path) -> bool:
    try:
        with FileLock(lease, blocking=False):
            return False
    except Timeout:
        return True
