"""Where the server keeps files: memory, attachments, and files that are still being written."""

import errno
import fcntl
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

IDLE_SECONDS = 3600
DISK_FULL = "The server's disk is full. Try again once its operator has made room."


def is_disk_full(error: Exception) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Across threads and workers. Unlike `filelock`, it leaves no file in a person's folder."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        # Closing is not enough while a child that is being started shares the descriptor.
        fcntl.flock(descriptor, fcntl.LOCK_UN)
        os.close(descriptor)


def erase_folder(folder: Path) -> None:
    """Another worker may be erasing it too, and take a file from under this one."""
    while folder.exists():
        with suppress(FileNotFoundError):
            shutil.rmtree(folder)


class Folders:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._unfinished = root / "unfinished"
        self._unfinished.mkdir(exist_ok=True)

    def memory(self, agent_id: str) -> Path:
        return self._root / "memory" / agent_id

    def attachments(self, agent_id: str, session_id: str = "") -> Path:
        return self._root / "attachments" / agent_id / session_id

    def attachment(self, agent_id: str, session_id: str, attachment_id: str) -> Path:
        return self.attachments(agent_id, session_id) / attachment_id

    def share_attachment(self, agent_id: str, attachment_id: str, source_id: str, target_id: str) -> None:
        """By a hard link, which takes no room and no time. An attachment's bytes never change."""
        link = self.attachment(agent_id, target_id, attachment_id)
        link.parent.mkdir(parents=True, exist_ok=True)
        # A file that was lost must not keep its chat from being forked or deleted.
        with suppress(FileExistsError, FileNotFoundError):
            link.hardlink_to(self.attachment(agent_id, source_id, attachment_id))

    def upload(self, upload_id: str) -> Path:
        return self._unfinished / upload_id

    @contextmanager
    def draft(self, upload_id: str | None = None) -> Iterator[Path]:
        """A place to write a file before moving it to where it belongs. Sandboxed code cannot see it."""
        path = self.upload(upload_id or str(uuid4()))
        try:
            yield path
        finally:
            path.unlink(missing_ok=True)

    def erase_attachments(self, agent_id: str, session_id: str = "") -> None:
        erase_folder(self.attachments(agent_id, session_id))

    def sweep(self) -> None:
        """Remove uploads that were abandoned, and drafts that a crash left behind."""
        for path in self._unfinished.iterdir():
            with suppress(FileNotFoundError):
                if path.stat().st_mtime < time.time() - IDLE_SECONDS:
                    path.unlink()
