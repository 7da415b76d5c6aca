"""The state behind a memory browser whose files are a few texts."""

import reflex as rx

from seed_agents_ui.memory.browser import MemoryFile
from seed_agents_ui.memory.tree import MemoryIndex, MemoryItem, MemoryTree, MemoryView


class MemoryFiles(rx.State, mixin=True):
    """Gives `tree`, `file`, `look` and `open` for `_files`, which holds each path's text.

    It has no handler that writes, because a browser can call any handler that a state has.
    """

    _files: dict[str, str] = {}
    _view: MemoryView = MemoryView()
    _path: str = ""

    @rx.var
    def tree(self) -> MemoryTree:
        items = [MemoryItem(path, len(text.encode())) for path, text in self._files.items()]
        return MemoryIndex(items).tree(self._view)

    @rx.var
    def file(self) -> MemoryFile:
        text = self._files.get(self._path)
        return MemoryFile(self._path, size=len((text or "").encode()), text=text, missing=text is None)

    @rx.event
    def look(self, view: MemoryView) -> None:
        self._view = view

    @rx.event
    def open(self, path: str) -> None:
        self._path = path
        self._view = MemoryIndex(map(MemoryItem, self._files)).tree(self._view, reveal=path).view
