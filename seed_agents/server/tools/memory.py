"""An agent's memory: a folder that nothing can reach out of. Every method blocks.

Sandboxed code changes the folder while we use it, so no path is ever checked and then opened. Each step
opens one name inside the folder already held, and refuses to follow a link.
"""

import errno
import mimetypes
import os
import shutil
import stat
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import lru_cache
from hashlib import blake2s
from pathlib import Path
from typing import BinaryIO

from seed_agents.protocol.actions import NO_FILE
from seed_agents.protocol.errors import Changed
from seed_agents.protocol.model import JsonMap
from seed_agents.server.folders import DISK_FULL, erase_folder, is_disk_full, locked
from seed_agents.server.store.rows import present
from seed_agents.server.tools.context import ToolError

MAX_PATH_BYTES = 512
MAX_LEVELS = 16

# Without O_NONBLOCK, opening a named pipe would wait for a writer.
_CAREFULLY = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK


class IsFolder(ToolError):
    pass


class Memory:
    def __init__(self, root: Path) -> None:
        self.root = root

    @contextmanager
    def open(self, path: str) -> Iterator[tuple[JsonMap, BinaryIO]]:
        """A file's entry, and the file."""
        parts = parts_of(path)
        with _explained(path), self._descend(parts) as descriptor:
            facts = os.fstat(descriptor)
            if stat.S_ISDIR(facts.st_mode):
                raise IsFolder(f"{path or 'Memory'} is a folder, not a file.")
            with open(descriptor, "rb", closefd=False) as file:
                yield _entry("/".join(parts), facts) | {"version": _version(facts)}, file

    def entries(self, path: str) -> list[JsonMap]:
        """What a folder holds, by name. Links, special files and names that are not UTF-8 are left out."""
        parts, found = parts_of(path), []
        with _explained(path), self._descend(parts) as folder, os.scandir(folder) as children:
            for child in children:
                with suppress(FileNotFoundError, UnicodeEncodeError):
                    child.name.encode()
                    if _is_plain(facts := child.stat(follow_symlinks=False)):
                        found.append(_entry("/".join([*parts, child.name]), facts))
        return sorted(found, key=lambda entry: entry["path"])

    def walk(self) -> Iterator[JsonMap]:
        """Every entry, the shallowest first."""
        folders = deque([""])
        while folders:
            # A folder may have gone since it was listed, or lie deeper than a path can name.
            with suppress(ToolError):
                for entry in self.entries(folders.popleft()):
                    if entry["type"] == "dir":
                        folders.append(entry["path"])
                    yield entry

    def count(self, path: str) -> int:
        with suppress(ToolError), _explained(path), self._descend(parts_of(path)) as folder:
            return len(os.listdir(folder))  # noqa: PTH208
        return 0

    def changed_since(self, milliseconds: int) -> bool:
        """Adding, renaming or deleting a file changes its folder."""
        with suppress(FileNotFoundError):
            if self.root.stat().st_mtime_ns // 1_000_000 >= milliseconds:
                return True
        return any(entry["updatedAt"] >= milliseconds for entry in self.walk())

    def move_in(self, draft: Path, path: str, if_version: str | None = None) -> JsonMap:
        """Make a finished file the one at `path`. A crash leaves the old file or the new one."""
        *folders, name = parts = file_parts(path)
        with _explained(path), self._one_writer():
            if if_version and if_version != self._version_at(parts):
                raise Changed(path, expected_none=if_version == NO_FILE)
            with self._descend(folders, create=True) as folder:
                with suppress(FileNotFoundError):
                    old = os.stat(name, dir_fd=folder, follow_symlinks=False)
                    _require_plain(old)
                    draft.chmod(old.st_mode & 0o777 | 0o600)
                facts = draft.stat()
                os.replace(draft, name, dst_dir_fd=folder)
        return _entry("/".join(parts), facts) | {"version": _version(facts)}

    def delete(self, path: str) -> bool:
        """Whether anything was there. Of a link, only the link goes."""
        if not (parts := parts_of(path)):
            raise ToolError("Name a file or folder to delete. Memory as a whole cannot be deleted.")
        with _explained(path), suppress(FileNotFoundError), self._descend(parts[:-1]) as folder:
            if stat.S_ISDIR(os.stat(parts[-1], dir_fd=folder, follow_symlinks=False).st_mode):
                shutil.rmtree(parts[-1], dir_fd=folder)
            else:
                os.unlink(parts[-1], dir_fd=folder)
            return True
        return False

    def erase(self) -> None:
        erase_folder(self.root)

    def _version_at(self, parts: Sequence[str]) -> str:
        with suppress(FileNotFoundError), self._descend(parts) as descriptor:
            return _version(os.fstat(descriptor))
        return NO_FILE

    def _one_writer(self) -> AbstractContextManager[None]:
        """The lock is on the folder above, which sandboxed code cannot hold."""
        self.root.parent.mkdir(parents=True, exist_ok=True)
        return locked(self.root.parent)

    @contextmanager
    def _descend(self, parts: Sequence[str], *, create: bool = False) -> Iterator[int]:
        """A descriptor of the plain file or folder at the end of `parts`."""
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor = os.open(self.root, _CAREFULLY)
        try:
            for part in parts:
                if create:
                    with suppress(FileExistsError):
                        os.mkdir(part, dir_fd=descriptor)
                above, descriptor = descriptor, os.open(part, _CAREFULLY, dir_fd=descriptor)
                os.close(above)
                _require_plain(os.fstat(descriptor))
            yield descriptor
        finally:
            os.close(descriptor)


def parts_of(path: str) -> list[str]:
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if len(path.encode()) > MAX_PATH_BYTES or len(parts) > MAX_LEVELS:
        raise ToolError(f"A memory path can have at most {MAX_PATH_BYTES} bytes and {MAX_LEVELS} levels.")
    # A backslash is an ordinary character here, but not to everyone who downloads the file.
    if "\0" in path or ".." in path.replace("\\", "/").split("/"):
        raise ToolError("A memory path must stay inside ~/memory/, so it cannot hold “..” or a null.")
    return parts


def file_parts(path: str) -> list[str]:
    if not (parts := parts_of(path)) or path.endswith("/"):
        raise ToolError("That is a folder. Name a file to write.")
    return parts


def media_type(name: str) -> str | None:
    # Only the suffix, since `mimetypes` would read a name such as `data:x` or `plan #2.txt` as a URL.
    return _type_of_suffix(name.rpartition(".")[2]) if "." in name else None


@lru_cache(256)
def _type_of_suffix(suffix: str) -> str | None:
    return mimetypes.guess_type(f"file.{suffix}", strict=False)[0]


@contextmanager
def _explained(path: str) -> Iterator[None]:
    """Errors come out as a `ToolError` that names no path on the server."""
    try:
        yield
    except FileNotFoundError:
        raise ToolError(f"There is nothing at {path} in memory.", 404) from None
    except NotADirectoryError:
        raise ToolError(f"Part of {path} is a file, so it cannot hold other files.") from None
    except IsADirectoryError:
        raise ToolError("That is a folder. Name a file to write.") from None
    except OSError as error:
        if is_disk_full(error):
            raise ToolError(DISK_FULL, 503) from None
        if error.errno in (errno.ELOOP, errno.ENXIO):
            raise ToolError(f"{path} leads to a link or special file, which can only be deleted.") from None
        raise ToolError(f"Could not use {path}: {error.strerror or 'it changed meanwhile'}.") from None


def _entry(path: str, facts: os.stat_result) -> JsonMap:
    is_folder = stat.S_ISDIR(facts.st_mode)
    return present(
        path=path,
        type="dir" if is_folder else "file",
        size=0 if is_folder else facts.st_size,
        updatedAt=facts.st_mtime_ns // 1_000_000,
        mimeType=None if is_folder else media_type(path),
    )


def _version(facts: os.stat_result) -> str:
    return blake2s(f"{facts.st_ino} {facts.st_mtime_ns} {facts.st_size}".encode(), digest_size=12).hexdigest()


def _is_plain(facts: os.stat_result) -> bool:
    return stat.S_ISREG(facts.st_mode) or stat.S_ISDIR(facts.st_mode)


def _require_plain(facts: os.stat_result) -> None:
    if not _is_plain(facts):
        raise OSError(errno.ENXIO, "Not a plain file or folder")
