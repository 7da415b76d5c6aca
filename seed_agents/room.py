"""What a process holds in memory at once for requests and replies."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from threading import Lock

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from seed_agents.protocol.errors import TooSoon

REQUEST_BYTES = 128 << 20
REPLY_BYTES = 256 << 20
"""Of the files that are being read or sent."""
SMALL_BYTES = 256 << 10
"""This much of each comes from a second room of that size, so that large ones never keep small ones out."""
PIECE_SECONDS = 30


class Room:
    def __init__(self, size: int) -> None:
        self._size = size
        self._small = self._large = 0
        # A file's length is learnt, and claimed, on the thread that reads it.
        self._lock = Lock()

    @contextmanager
    def place(self) -> Iterator[Callable[[int], None]]:
        """Gives a function that claims more bytes, until the block ends."""
        held, is_over = 0, False

        def hold(total: int) -> None:
            nonlocal held
            small = self._small + min(total, SMALL_BYTES) - min(held, SMALL_BYTES)
            large = self._large + max(total, SMALL_BYTES) - max(held, SMALL_BYTES)
            if max(small, large) > self._size:
                raise TooSoon("The server is busy with other large requests.", 2)
            self._small, self._large, held = small, large, total

        def claim(size: int) -> None:
            with self._lock:
                if not is_over:
                    hold(held + size)

        try:
            yield claim
        finally:
            with self._lock:
                is_over = True
                hold(0)


class Paced(Response):
    """Keeps its room until the client has taken it. Sent in one piece, it would wait unseen in a buffer."""

    room: ExitStack

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self.room, suppress(TimeoutError):
            await send(
                {"type": "http.response.start", "status": self.status_code, "headers": self.raw_headers}
            )
            for start in range(0, len(self.body) or 1, SMALL_BYTES):
                piece, more = self.body[start : start + SMALL_BYTES], start + SMALL_BYTES < len(self.body)
                async with asyncio.timeout(PIECE_SECONDS):
                    await send({"type": "http.response.body", "body": piece, "more_body": more})
