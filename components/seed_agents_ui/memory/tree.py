"""Turns any number of files into the few rows that a browser is looking at."""

import re
import unicodedata
from bisect import bisect_left, insort
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

WINDOW_ROWS = 200


class MemoryItem(NamedTuple):
    path: str
    size: int = 0
    is_folder: bool = False
    """Only an empty folder needs an item of its own."""
    updated_at: int = 0


@dataclass(frozen=True)
class MemoryView:
    """What the person has opened, typed and scrolled to."""

    expanded: list[str] = field(default_factory=list)
    query: str = ""
    around: int = 0
    """The row in the middle of the list's visible part."""


@dataclass(frozen=True)
class MemoryRow:
    path: str
    size: int | None = None
    is_folder: bool = False


@dataclass(frozen=True)
class MemoryTree:
    view: MemoryView = field(default_factory=MemoryView)
    rows: list[MemoryRow] = field(default_factory=list)
    """Those from number `start` on, of `total`."""
    start: int = 0
    total: int = 0
    files: int = 0
    size: int = 0
    partial: bool = False


def folders_above(path: str) -> list[str]:
    return [path[: slash.start()] for slash in re.finditer("/", path)]


class MemoryIndex:
    def __init__(self, items: Iterable[MemoryItem], *, partial: bool = False) -> None:
        """With `partial`, there are more files than these, so folders show no size."""
        self.items = {item.path: item for item in items}
        self._partial = partial
        self._folder_sizes = Counter[str]()
        self._files = sum(not item.is_folder for item in self.items.values())
        for item in list(self.items.values()):
            for folder in ("", *folders_above(item.path)):
                self._folder_sizes[folder] += item.size
        for folder in self._folder_sizes.keys() - self.items.keys() - {""}:
            self.items[folder] = MemoryItem(folder, is_folder=True)
        self._ordered = sorted(self.items.values(), key=_order)
        self._children = defaultdict[str, list[MemoryItem]](list)
        for item in self._ordered:
            self._children[item.path.rpartition("/")[0]].append(item)

    def put(self, item: MemoryItem) -> None:
        """Adds or replaces a file, with any folders above it that are missing."""
        self.remove(item.path)
        above = (MemoryItem(folder, is_folder=True) for folder in folders_above(item.path))
        for new in (*(folder for folder in above if folder.path not in self.items), item):
            self.items[new.path] = new
            for listed in self._lists_with(new):
                insort(listed, new, key=_order)
            self._count(new, 1)

    def remove(self, path: str) -> None:
        """Of a file. The folders above it stay."""
        if old := self.items.pop(path, None):
            for listed in self._lists_with(old):
                del listed[bisect_left(listed, _order(old), key=_order)]
            self._count(old, -1)

    def _lists_with(self, item: MemoryItem) -> tuple[list[MemoryItem], ...]:
        return self._ordered, self._children[item.path.rpartition("/")[0]]

    def _count(self, item: MemoryItem, sign: int) -> None:
        self._files += sign * (not item.is_folder)
        for folder in ("", *folders_above(item.path)):
            self._folder_sizes[folder] += sign * item.size

    def tree(self, view: MemoryView | None = None, *, reveal: str = "") -> MemoryTree:
        """`reveal` is a path whose row must be among those given, whatever the view was."""
        view = view or MemoryView()
        if revealed := self.items.get(reveal):
            opened = [*folders_above(reveal), *([reveal] if revealed.is_folder else [])]
            query = view.query if _matches(revealed, _words(view.query)) else ""
            view = replace(view, expanded=sorted({*view.expanded, *opened}), query=query)
        if words := _words(view.query):
            shown = [item for item in self._ordered if _matches(item, words)]
        else:
            shown = list(self._beneath("", set(view.expanded)))
        window = _window(view.around, len(shown))
        if revealed and revealed not in shown[window]:
            view = replace(view, around=shown.index(revealed))
            window = _window(view.around, len(shown))
        rows = list(map(self._row, shown[window]))
        size = self._folder_sizes[""]
        return MemoryTree(view, rows, window.start, len(shown), self._files, size, self._partial)

    def _beneath(self, folder: str, expanded: set[str]) -> Iterator[MemoryItem]:
        for item in self._children.get(folder, ()):
            yield item
            if item.path and item.path in expanded:
                yield from self._beneath(item.path, expanded)

    def _row(self, item: MemoryItem) -> MemoryRow:
        if not item.is_folder:
            return MemoryRow(item.path, item.size)
        return MemoryRow(item.path, None if self._partial else self._folder_sizes[item.path], is_folder=True)


def _window(around: int, total: int) -> slice:
    start = max(min(around - WINDOW_ROWS // 2, total - WINDOW_ROWS), 0)
    return slice(start, start + WINDOW_ROWS)


def _order(item: MemoryItem) -> tuple[bool, str, str]:
    """Folders first, and `note 2` before `Note 10`."""
    padded = re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), item.path.casefold())
    return not item.is_folder, padded, item.path


def _folded(text: str) -> str:
    # A Mac may store an accent or a Hangul syllable in pieces, where a keyboard gives it whole.
    return unicodedata.normalize("NFC", text).casefold()


def _words(query: str) -> list[str]:
    return _folded(query).split()


def _matches(item: MemoryItem, words: list[str]) -> bool:
    path = _folded(item.path)
    return not item.is_folder and all(word in path for word in words)
