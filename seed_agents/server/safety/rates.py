"""How fast each account may ask. It protects this process, so each worker counts for itself."""

import math
import time

from cachetools import LRUCache

from seed_agents.protocol.capability import Delegation
from seed_agents.protocol.errors import TooSoon
from seed_agents.server.safety.admission import Admission
from seed_agents.server.store import collaborators, delegations
from seed_agents.server.store.database import Transaction

BURST_SECONDS = 20
STRANGERS_KEYS_AN_HOUR = 200
_THE_UNLISTED = ""


class _Buckets:
    def __init__(self, interval: float, burst_seconds: float) -> None:
        self._interval, self._burst_seconds = interval, burst_seconds
        self._paid_until = LRUCache[str, float](100_000)

    def take(self, key: str, reason: str) -> None:
        now = time.monotonic()
        ahead = max(self._paid_until.get(key, now) - now, 0)
        if ahead >= self._burst_seconds:
            raise TooSoon(reason, math.ceil(ahead - self._burst_seconds) or 1)
        self._paid_until[key] = now + ahead + self._interval


class Rates:
    def __init__(self, per_second: float | None, admission: Admission) -> None:
        self._admission = admission
        self._requests = _Buckets(1 / per_second, BURST_SECONDS) if per_second else None
        self._keys = _Buckets(3600 / STRANGERS_KEYS_AN_HOUR, 3600)

    def take(self, account: str, *, writes: bool) -> None:
        if self._requests is None:
            return
        self._requests.take(account, "This account is sending too many requests.")
        # Accounts cost nothing to make, and all writes wait in one line.
        if writes and not self._admission.lists(account):
            self._requests.take(_THE_UNLISTED, "This server is busy with its visitors.")

    def take_key_record(self, tx: Transaction, delegation: Delegation) -> None:
        """A key's row is the one lasting thing that anybody at all can add. Call it in a write."""
        account = delegation.account_id
        is_welcome = self._admission.lists(account) or collaborators.shared_with(tx, account)
        if not is_welcome and delegations.find(tx, delegation) is None:
            self._keys.take(_THE_UNLISTED, "This server has recorded too many visitors' keys for now.")
