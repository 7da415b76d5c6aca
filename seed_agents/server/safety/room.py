"""What one worker holds at once: requests in memory, and sockets."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from seed_agents.protocol.errors import Refusal, TooSoon

SHARED_BYTES = 128 << 20
OWN_BYTES = 256 << 10
"""What a request can hold without the shared room, so that large ones never keep small ones out."""


class RequestRoom:
    def __init__(self) -> None:
        self._taken = 0

    @contextmanager
    def place(self) -> Iterator[Callable[[int], None]]:
        """Gives a function that claims more bytes, until the block ends."""
        own, shared = OWN_BYTES, 0

        def claim(size: int) -> None:
            nonlocal own, shared
            own, more = max(own - size, 0), max(size - own, 0)
            if self._taken + more > SHARED_BYTES:
                raise TooSoon("The server is busy with other large requests.", 2)
            self._taken += more
            shared += more

        try:
            yield claim
        finally:
            self._taken -= shared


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
