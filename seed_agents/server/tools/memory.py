"""An agent's memory: a folder that nothing can reach out of. Every method blocks."""

import mimetypes
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from os import stat_result
from pathlib import Path, PureWindowsPath
from uuid import uuid4

from seed_agents.protocol.model import JsonMap
from seed_agents.server.store.rows import present
from seed_agents.server.tools.context import ToolError

MAX_PATH_BYTES = 512
MAX_LEVELS = 16
PAGE_CHARACTERS = 16_000
PAGE_ENTRIES = 100


class Memory:
    def __init__(self, root: Path) -> None:
        self._root = root

    def read(self, path: str, offset: int) -> JsonMap:
        """One page of a file or of a folder's entries."""
        with self._at(path) as target:
            if target.is_dir():
                return self._list(target, offset)
            entry = self._entry(target, target.lstat())
            try:
                with target.open(encoding="utf-8", newline="") as file:
                    for skipped in range(0, min(offset, entry["size"]), PAGE_CHARACTERS):
                        file.read(min(PAGE_CHARACTERS, offset - skipped))
                    content, more = file.read(PAGE_CHARACTERS), file.read(1)
            except UnicodeDecodeError:
                raise ToolError(f"{entry['path']} is not UTF-8 text.") from None
        summary = f"Read {entry['path']} ({_count(entry['size'], 'byte')})."
        next_offset = offset + PAGE_CHARACTERS if more else None
        return entry | present(summary=summary, content=content, nextOffset=next_offset)

    def write(self, path: str, content: str) -> JsonMap:
        with self._at(path) as target:
            if target.is_dir() or path.endswith("/"):
                raise ToolError("That is a folder. Name a file to write.")
            target.parent.mkdir(parents=True, exist_ok=True)
            # Written aside and moved in, so that a crash leaves the old file or the new one.
            draft = self._root.with_name(f"{uuid4()}.part")
            try:
                draft.write_bytes(content.encode())
                draft.replace(target)
            finally:
                draft.unlink(missing_ok=True)
            entry = self._entry(target, target.lstat())
        return entry | {"summary": f"Wrote {entry['path']} ({_count(entry['size'], 'byte')})."}

    def delete(self, path: str) -> JsonMap:
        with self._at(path) as target:
            if target == self._root:
                raise ToolError("Name a file or folder to delete. Memory as a whole cannot be deleted.")
            existed, name = target.exists(), self._name(target)
            if target.is_dir():
                shutil.rmtree(target)
            else:
                target.unlink(missing_ok=True)
        summary = f"Deleted {name}." if existed else f"There was no {name} to delete."
        return {"path": name, "deleted": existed, "summary": summary}

    def erase(self) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self._root)

    @contextmanager
    def _at(self, path: str) -> Iterator[Path]:
        """The checked location. Errors come out as a `ToolError` that names no path on the server."""
        try:
            self._root.mkdir(mode=0o700, parents=True, exist_ok=True)
            target = self._root
            for part in _parts(path):
                target /= part
                if target.is_symlink() or (target.exists() and not _is_plain(target.lstat())):
                    raise ToolError(f"{self._name(target)} is a link or special file, which memory refuses.")
            yield target
        except FileNotFoundError:
            raise ToolError(f"There is nothing at {path} in memory.") from None
        except (NotADirectoryError, FileExistsError):
            raise ToolError(f"Part of {path} is a file, so it cannot hold other files.") from None
        except OSError as error:
            raise ToolError(f"Could not use {path}: {error.strerror}.") from None

    def _list(self, folder: Path, offset: int) -> JsonMap:
        children = sorted(folder.iterdir())
        page = [(child, child.lstat()) for child in children[offset : offset + PAGE_ENTRIES]]
        name = self._name(folder)
        return present(
            path=name,
            summary=f"{name or 'Memory'} holds {_count(len(children), 'item')}.",
            entries=[self._entry(child, facts) for child, facts in page if _is_plain(facts)],
            nextOffset=offset + PAGE_ENTRIES if children[offset + PAGE_ENTRIES :] else None,
        )

    def _entry(self, target: Path, facts: stat_result) -> JsonMap:
        is_folder = stat.S_ISDIR(facts.st_mode)
        return present(
            path=self._name(target),
            type="dir" if is_folder else "file",
            size=0 if is_folder else facts.st_size,
            updatedAt=facts.st_mtime_ns // 1_000_000,
            mimeType=None if is_folder else mimetypes.guess_type(target)[0],
        )

    def _name(self, target: Path) -> str:
        return "/".join(target.relative_to(self._root).parts)


def _parts(path: str) -> list[str]:
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if len(path.encode()) > MAX_PATH_BYTES or len(parts) > MAX_LEVELS:
        raise ToolError(f"A memory path can have at most {MAX_PATH_BYTES} bytes and {MAX_LEVELS} levels.")
    # On Windows a backslash or a drive letter would lead out as surely as `..` does.
    if any(part == ".." or "\\" in part or "\0" in part or PureWindowsPath(part).drive for part in parts):
        raise ToolError("A memory path must stay inside ~/memory/: no “..”, backslash or drive letter.")
    return parts


def _is_plain(facts: stat_result) -> bool:
    return stat.S_ISREG(facts.st_mode) or stat.S_ISDIR(facts.st_mode)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
