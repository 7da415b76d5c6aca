"""A browser and editor for a tree of files."""

from seed_agents_ui.memory.browser import MemoryFile, MemoryOutcome, memory_browser
from seed_agents_ui.memory.files import MemoryFiles
from seed_agents_ui.memory.tree import MemoryIndex, MemoryItem, MemoryTree, MemoryView

__all__ = [
    "MemoryFile",
    "MemoryFiles",
    "MemoryIndex",
    "MemoryItem",
    "MemoryOutcome",
    "MemoryTree",
    "MemoryView",
    "memory_browser",
]
