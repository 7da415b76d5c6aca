"""Live data kept outside `rx.State`, so that tabs share it and a tab's state stays small."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

LINGER_SECONDS = 20.0
"""Reloading or moving between pages leaves and joins again; data that lingers is there at once."""


class Feed(Protocol):
    async def run(self) -> None:
        """Keeps the data current until cancelled."""


FeedT = TypeVar("FeedT", bound=Feed)


@dataclass
class _Entry(Generic[FeedT]):
    feed: FeedT
    task: asyncio.Task[None]
    viewers: int = 0
    expiry: asyncio.TimerHandle | None = None


class Hub(Generic[FeedT]):
    """Runs one feed per key for as long as it has viewers. A key must include the sign-in."""

    def __init__(self) -> None:
        self._entries: dict[Hashable, _Entry[FeedT]] = {}

    @contextmanager
    def join(self, key: Hashable, create: Callable[[], FeedT]) -> Iterator[FeedT]:
        entry = self._entries.get(key)
        if entry is None or entry.task.done():
            feed = create()
            entry = self._entries[key] = _Entry(feed, asyncio.create_task(feed.run()))
        if entry.expiry:
            entry.expiry.cancel()
        entry.viewers += 1
        try:
            yield entry.feed
        finally:
            entry.viewers -= 1
            if not entry.viewers:
                entry.expiry = asyncio.get_running_loop().call_later(LINGER_SECONDS, self._drop, key, entry)

    def _drop(self, key: Hashable, entry: _Entry[FeedT]) -> None:
        entry.task.cancel()
        if self._entries.get(key) is entry:
            del self._entries[key]


class Changes:
    """Tells any number of viewers that something changed. A busy viewer hears of several changes once."""

    def __init__(self) -> None:
        self.listeners: set[asyncio.Event] = set()
        self.count = 0

    def announce(self) -> None:
        self.count += 1
        for listener in self.listeners:
            listener.set()


async def each_change(*sources: Changes, pause: float = 0.1) -> AsyncGenerator[None]:
    """Yields at once, then after each change, at most once per `pause` seconds."""
    changed = asyncio.Event()
    for source in sources:
        source.listeners.add(changed)
    try:
        while True:
            changed.clear()
            yield
            await asyncio.sleep(pause)
            await changed.wait()
    finally:
        for source in sources:
            source.listeners.discard(changed)
