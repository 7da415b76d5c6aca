"""Sends what is written to a socket in one turn of the event loop as one piece.

Each send is a system call, and wakes the reader. uvicorn makes one for a reply's head, one for its body,
and one for every frame.
"""

import asyncio
from typing import Any

MOST_HELD_BYTES = 32 * 1024
"""Past this they are sent at once, so that the transport can still pause a writer whose reader is slow."""


class JoinedWrites:
    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self._call_soon = asyncio.get_running_loop().call_soon
        self._held: list[bytes] = []
        self._held_bytes = 0
        self.is_closing = transport.is_closing

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        if not self._held:
            self._call_soon(self._send)
        self._held.append(data)
        self._held_bytes += len(data)
        if self._held_bytes > MOST_HELD_BYTES:
            self._send()

    def close(self) -> None:
        self._send()
        self._transport.close()

    def _send(self) -> None:
        held, self._held, self._held_bytes = self._held, [], 0
        if held and not self.is_closing():
            self._transport.writelines(held)
