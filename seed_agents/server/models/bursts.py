"""Reads a provider's stream once a beat, and hands on all that has come as one piece.

Most of what a token costs is the waking, the read and the layers above it, and a burst pays for those once.
"""

import asyncio
import math
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from typing import Any

import httpx2

from seed_agents.server import beat
from seed_agents.server.models.deltas import joined
from seed_agents.server.models.whole_reads import records_joined

PROMPT_READS = 8
"""A stream's first reads do not wait for a beat, so neither does its first token, or a short reply."""
STREAMS_PER_BEAT = 10
MOST_BEATS = 4
"""With more streams open than one beat serves, each is read less often, down to once in this many beats."""

_open: set[object] = set()


class Bursts(httpx2.AsyncByteStream):
    def __init__(self, stream: Any, connection: Any) -> None:
        """`connection` is the response's `network_stream`."""
        self._stream, self._connection = stream, connection
        self._chunks: list[bytes] = []
        self._arrived = asyncio.Event()
        self._reading: asyncio.Task[None] | None = None

    async def __aiter__(self) -> AsyncIterator[bytes]:
        # In a task of its own, because only its blocking shows that a burst has ended.
        reading = self._reading = asyncio.create_task(self._read())
        try:
            while self._chunks or not reading.done():
                await self._arrived.wait()
                self._arrived.clear()
                burst, self._chunks = b"".join(self._chunks), []
                if burst:
                    yield joined(burst)
            reading.result()
        finally:
            reading.cancel()

    async def aclose(self) -> None:
        if self._reading:
            # A second cancellation would cut short its closing of the socket.
            if not self._reading.cancelling():
                self._reading.cancel()
            await asyncio.gather(self._reading, return_exceptions=True)
        await self._stream.aclose()

    async def _read(self) -> None:
        try:
            with _paced(self._connection), records_joined(self._connection):
                async for chunk in self._stream:
                    self._chunks.append(chunk)
                    self._arrived.set()
        finally:
            self._arrived.set()


@contextmanager
def _paced(connection: Any) -> Iterator[None]:
    """Lets the socket be read once a beat. That is below TLS, whose reads return one record each."""
    socket = connection._stream
    while hasattr(socket, "transport_stream"):
        socket = socket.transport_stream
    receive, reads, due = socket.receive, 0, 0

    async def receive_when_due(max_bytes: int = 65536) -> bytes:
        nonlocal reads, due
        if reads >= PROMPT_READS and beat.current() < due:
            await asyncio.sleep(beat.seconds_until(due))
        data = await receive(max_bytes)
        reads += 1
        # After a large read, more may be waiting than the kernel would hold for a beat.
        due = _next_due() if len(data) < max_bytes // 4 else 0
        return data

    socket.receive = receive_when_due
    _open.add(socket)
    try:
        yield
    finally:
        _open.discard(socket)
        del socket.receive


def _next_due() -> int:
    beats = min(math.ceil(len(_open) / STREAMS_PER_BEAT), MOST_BEATS)
    return (beat.current() // beats + 1) * beats
