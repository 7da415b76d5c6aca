"""How fast each account may ask. It protects this process, so each worker counts for itself."""

import math
import time

from cachetools import LRUCache

from seed_agents.protocol.errors import TooSoon
from seed_agents.server.safety.admission import Admission

BURST_SECONDS = 20
_THE_UNLISTED = ""


class Rates:
    def __init__(self, per_second: float | None, admission: Admission) -> None:
        self._interval = 1 / per_second if per_second else 0
        self._admission = admission
        self._paid_until = LRUCache[str, float](100_000)

    def take(self, account: str, *, writes: bool) -> None:
        if not self._interval:
            return
        self._take(account, "This account is sending too many requests.")
        # Accounts cost nothing to make, and all writes wait in one line.
        if writes and not self._admission.lists(account):
            self._take(_THE_UNLISTED, "This server is busy with its visitors.")

    def _take(self, key: str, reason: str) -> None:
        now = time.monotonic()
        ahead = max(self._paid_until.get(key, now) - now, 0)
        if ahead >= BURST_SECONDS:
            raise TooSoon(reason, math.ceil(ahead - BURST_SECONDS) or 1)
        self._paid_until[key] = now + ahead + self._interval
