"""What is waiting to go out on one socket. It is bounded, so a slow reader cannot grow the server."""

import asyncio
from collections.abc import AsyncIterator

from starlette.websockets import WebSocket

MAX_WAITING_CHARACTERS = 8 * 1024 * 1024
ENTRY_OVERHEAD = 256

Entry = str | AsyncIterator[str]
"""A frame, or frames that are produced only when their turn comes."""


class Outbox:
    def __init__(self) -> None:
        self.overflowed = asyncio.Event()
        self._entries: asyncio.Queue[Entry] = asyncio.Queue()
        self._waiting = 0

    def put(self, entry: Entry) -> None:
        if self._waiting > MAX_WAITING_CHARACTERS:
            self.overflowed.set()
        # Nothing may follow a dropped frame: the reader has to reconnect and resume.
        if not self.overflowed.is_set():
            self._waiting += _weight(entry)
            self._entries.put_nowait(entry)

    async def send_to(self, socket: WebSocket) -> None:
        while True:
            entry = await self._entries.get()
            self._waiting -= _weight(entry)
            if isinstance(entry, str):
                await socket.send_text(entry)
            else:
                async for text in entry:
                    await socket.send_text(text)


def _weight(entry: Entry) -> int:
    return ENTRY_OVERHEAD + (len(entry) if isinstance(entry, str) else 0)
