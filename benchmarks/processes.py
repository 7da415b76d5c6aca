"""What a process and all its descendants use."""

from collections.abc import Callable
from contextlib import suppress

import psutil


class ProcessTree:
    def __init__(self, pid: int) -> None:
        self._root = psutil.Process(pid)

    def cpu_seconds(self) -> float:
        """User and system time so far, with that of children that have ended. It moves in steps of 10 ms."""
        return self._sum(lambda process: sum(process.cpu_times()[:4]))

    def resident_mb(self) -> float:
        return self._sum(lambda process: process.memory_info().rss) / 1e6

    def _sum(self, measure: Callable[[psutil.Process], float]) -> float:
        total = measure(self._root)
        for child in self._root.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                total += measure(child)
        return total
