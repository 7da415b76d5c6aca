"""Collects what running code prints and returns, and stops it when it passes a limit."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, Literal

from seed_agents.server.sandbox.limits import MIB

KEPT_BYTES = 64 * 1024
MOST_PRINTED = 64 * MIB
MOST_RETURNED = 8 * MIB
TAIL_CHARACTERS = 2000
TAIL_SECONDS = 0.2
KILLED = 137

_HALF = KEPT_BYTES // 2
_GAP = "\n[… {:,} bytes left out …]\n"
_GAP_ROOM = 32

Stream = Literal["stdout", "stderr"]


class Excerpt:
    """The start and the end of a stream. Errors and totals come last, so the start alone would not do."""

    def __init__(self) -> None:
        self.size = 0
        self._kept = bytearray()

    def add(self, data: bytes) -> None:
        self.size += len(data)
        self._kept += data
        del self._kept[_HALF:-_HALF]

    @property
    def truncated(self) -> bool:
        return self.size > KEPT_BYTES

    def text(self) -> str:
        if not self.truncated:
            return self._kept.decode(errors="replace")
        side = _HALF - _GAP_ROOM
        gap = _GAP.format(self.size - 2 * side).encode()
        return (self._kept[:side] + gap + self._kept[-side:]).decode(errors="replace")


class Console:
    def __init__(self, on_tail: Callable[[str], object] | None) -> None:
        self.streams: dict[Stream, Excerpt] = {"stdout": Excerpt(), "stderr": Excerpt()}
        self.returned = bytearray()
        self.stopped: str | None = None
        self._on_tail = on_tail
        self._tail = bytearray()
        self._printed = asyncio.Event()
        self._deadline: asyncio.Timeout | None = None

    def print(self, stream: Stream, data: bytes) -> None:
        self.streams[stream].add(data)
        self._tail += data
        del self._tail[: -4 * TAIL_CHARACTERS]
        self._printed.set()
        if self.streams[stream].size > MOST_PRINTED:
            self.stop(f"printed more than {MOST_PRINTED // MIB} MiB")

    def give_back(self, data: bytes) -> None:
        if len(self.returned) + len(data) > MOST_RETURNED:
            self.stop(f"returned more than {MOST_RETURNED // MIB} MiB")
        else:
            self.returned += data

    def stop(self, reason: str) -> None:
        if self._deadline and not self._deadline.expired() and not self.stopped:
            self.stopped = reason
            self._deadline.reschedule(0)

    async def supervise(self, code: Coroutine[Any, Any, int], seconds: float) -> int:
        """The code's exit status. Running out of time, or `stop`, cancels it."""
        reporter = asyncio.create_task(self._report_tail())
        try:
            async with asyncio.timeout(seconds) as self._deadline:
                status = await code
        except TimeoutError:
            self.stopped = self.stopped or f"ran for longer than {seconds:g} s"
            return KILLED
        finally:
            self._deadline = None
            reporter.cancel()
        return KILLED if self.stopped else status

    async def _report_tail(self) -> None:
        while self._on_tail:
            await self._printed.wait()
            self._printed.clear()
            # Either end may fall inside a character.
            self._on_tail(self._tail.decode(errors="ignore")[-TAIL_CHARACTERS:])
            await asyncio.sleep(TAIL_SECONDS)
