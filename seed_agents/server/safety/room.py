"""How many sockets one worker holds at once."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from seed_agents.protocol.errors import Refusal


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
