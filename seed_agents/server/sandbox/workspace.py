"""Takes stock of the folder that code works in, and undoes whatever would lock the server out of it.

Other code may be changing the folder meanwhile, so every step is relative to an open folder and follows no
link. Everything here blocks.
"""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal, NamedTuple
from uuid import uuid4

DEEPEST = 64
"""Deeper folders move to the top, since a chain of thousands would defeat `shutil.rmtree`."""

Survey = dict[str, tuple[int, int, int]]
"""For each regular file, what changes when it is written or replaced."""


class Change(NamedTuple):
    path: str
    change: Literal["added", "modified", "removed"]


def survey(root: Path, owner: int | None = None) -> Survey:
    """`owner` is given everything in the folder, so that code running as that user can change it."""
    walk = _Walk(owner)
    with suppress(FileNotFoundError):
        walk.start(root)
    return walk.files


def changes(before: Survey, after: Survey) -> list[Change]:
    found = [Change(path, "removed") for path in before.keys() - after.keys()]
    for path, version in after.items():
        if before.get(path) != version:
            found.append(Change(path, "modified" if path in before else "added"))
    return sorted(Change(os.fsencode(path).decode(errors="replace"), change) for path, change in found)


class _Walk:
    def __init__(self, owner: int | None) -> None:
        self.files: Survey = {}
        self._owner = owner
        self._lifted: list[str] = []

    def start(self, root: Path) -> None:
        # The operator may have made the folder itself a link. Code cannot: to it, this is a mount point.
        place = str(root.resolve())
        self._reclaim(place, None)
        with _opened(place, None, os.O_DIRECTORY) as self._root:
            self._visit_all(self._root, "", 1)
            while self._lifted:
                self._visit(self._lifted.pop(), self._root, "", 1)

    def _visit_all(self, folder: int, prefix: str, depth: int) -> None:
        for name in os.listdir(folder):
            self._visit(name, folder, prefix, depth)

    def _visit(self, name: str, folder: int, prefix: str, depth: int) -> None:
        with suppress(OSError):  # Gone, or swapped for something else, since it was listed.
            facts = self._reclaim(name, folder)
            if stat.S_ISREG(facts.st_mode):
                self.files[prefix + name] = (facts.st_mtime_ns, facts.st_size, facts.st_ino)
            elif stat.S_ISDIR(facts.st_mode) and depth > DEEPEST:
                new_name = f"too-deep-{uuid4().hex[:12]}"
                os.rename(name, new_name, src_dir_fd=folder, dst_dir_fd=self._root)
                self._lifted.append(new_name)
            elif stat.S_ISDIR(facts.st_mode):
                with _opened(name, folder, os.O_DIRECTORY) as inner:
                    self._visit_all(inner, f"{prefix}{name}/", depth + 1)

    def _reclaim(self, name: str, folder: int | None) -> os.stat_result:
        facts = os.lstat(name, dir_fd=folder)
        if self._owner is not None and facts.st_uid != self._owner:
            os.chown(name, self._owner, self._owner, dir_fd=folder, follow_symlinks=False)
        # Only the jail can set modes, and only Linux has the jail.
        if _usable_mode(facts) != stat.S_IMODE(facts.st_mode) and hasattr(os, "O_PATH"):
            # chmod follows links, so it is given the very file that was looked at.
            with _opened(name, folder, os.O_PATH) as pinned:
                Path(f"/proc/self/fd/{pinned}").chmod(_usable_mode(os.fstat(pinned)))
        return facts


def _usable_mode(facts: os.stat_result) -> int:
    mode = stat.S_IMODE(facts.st_mode)
    if stat.S_ISDIR(facts.st_mode):
        return mode | stat.S_IRWXU
    if stat.S_ISREG(facts.st_mode):
        return (mode | stat.S_IRUSR) & ~(stat.S_ISUID | stat.S_ISGID)
    return mode


@contextmanager
def _opened(name: str, folder: int | None, flags: int) -> Iterator[int]:
    descriptor = os.open(name, flags | os.O_NOFOLLOW, dir_fd=folder)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
