"""Answers that take a request to get: the last one is there at once, and is renewed in the background."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass
from typing import Generic, TypeVar

from cachetools import LRUCache

from seed_agents.protocol.errors import SeedAgentsError

RETRY_SECONDS = 20.0
_Value = TypeVar("_Value")


@dataclass
class Lookup(Generic[_Value]):
    value: _Value | None = None
    """The last good answer, which a failure leaves in place."""
    problem: str = ""
    due: float = 0
    renewal: asyncio.Task[None] | None = None

    async def renewed(self) -> _Value | None:
        if self.renewal:
            # Others may be waiting for it too, so it outlives a caller that is cancelled.
            await asyncio.wait([self.renewal])
        return self.value

    async def known(self) -> _Value | None:
        """Waits only for the first answer."""
        return self.value if self.due else await self.renewed()


class Lookups(Generic[_Value]):
    def __init__(self, *, fresh_seconds: float, most: int) -> None:
        self._fresh_seconds = fresh_seconds
        self._held = LRUCache[Hashable, Lookup[_Value]](most)

    def get(self, key: Hashable, look_up: Callable[[], Awaitable[_Value | None]]) -> Lookup[_Value]:
        held = self._held.setdefault(key, Lookup())
        if not held.renewal and held.due <= time.monotonic():
            held.renewal = asyncio.create_task(self._renew(held, look_up))
        return held

    def put(self, key: Hashable, value: _Value) -> None:
        self._held[key] = Lookup(value, due=time.monotonic() + self._fresh_seconds)

    async def _renew(self, held: Lookup[_Value], look_up: Callable[[], Awaitable[_Value | None]]) -> None:
        try:
            held.value, held.problem = await look_up(), ""
        except SeedAgentsError as error:
            held.problem = str(error)
        except Exception:
            logging.getLogger(__name__).exception("A lookup failed")
            held.problem = "It could not be looked up."
        finally:
            wait = min(RETRY_SECONDS, self._fresh_seconds) if held.problem else self._fresh_seconds
            held.due, held.renewal = time.monotonic() + wait, None
