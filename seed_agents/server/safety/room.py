"""What one worker holds at once: requests and replies in memory, and sockets."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock

from seed_agents.protocol.errors import Refusal, TooSoon

REQUEST_BYTES = 128 << 20
REPLY_BYTES = 256 << 20
"""Of the files that are being read or sent."""
SMALL_BYTES = 256 << 10
"""This much of each comes from a second room of that size, so that large ones never keep small ones out."""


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


class SocketRoom:
    def __init__(self, most: int, most_per_account: int | None) -> None:
        self._most, self._most_per_account = most, most_per_account
        self._open = 0
        self._by_account = Counter[str]()

    @property
    def is_full(self) -> bool:
        return self._open >= self._most

    @contextmanager
    def place(self) -> Iterator[None]:
        self._open += 1
        try:
            yield
        finally:
            self._open -= 1

    @contextmanager
    def place_of(self, account: str) -> Iterator[None]:
        if self._most_per_account and self._by_account[account] >= self._most_per_account:
            raise Refusal(f"An account can have at most {self._most_per_account:,} sockets open.", 429)
        self._by_account[account] += 1
        try:
            yield
        finally:
            self._by_account[account] -= 1
            if not self._by_account[account]:
                del self._by_account[account]
