"""How often one visitor may do something. Each process counts for itself."""

import time
from functools import partial

from cachetools import LRUCache
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, Response

from seed_agents.accounts import paths
from seed_agents.accounts.guests import network_of
from seed_agents.settings import Settings

SIGN_IN_BURST = 30
SIGN_INS_PER_SECOND = 0.5


class Allowance:
    def __init__(self, burst: int, per_second: float) -> None:
        self._burst, self._per_second = burst, per_second
        self._left, self._counted_at = float(burst), time.monotonic()

    def take(self, amount: int = 1) -> bool:
        now = time.monotonic()
        self._left = min(self._burst, self._left + (now - self._counted_at) * self._per_second)
        self._counted_at = now
        if enough := self._left >= amount:
            self._left -= amount
        return enough


def visitor_of(connection: HTTPConnection) -> str:
    """Uvicorn has taken the address from `X-Forwarded-For` only if a trusted proxy sent that."""
    return network_of(connection.client.host if connection.client else "")


class VisitorAllowances:
    def __init__(self, burst: int, per_second: float) -> None:
        self._fresh = partial(Allowance, burst, per_second)
        self._allowances = LRUCache[str, Allowance](50_000)

    def take(self, visitor: str) -> bool:
        return self._allowances.setdefault(visitor, self._fresh()).take()


class SignInThrottle:
    """Signing in needs no sign-in, and costs a key derivation or a row."""

    def __init__(self, settings: Settings) -> None:
        self._is_hosted = not settings.on_loopback
        self._allowances = VisitorAllowances(SIGN_IN_BURST, SIGN_INS_PER_SECOND)

    def refusal(self, connection: HTTPConnection) -> Response | None:
        path = connection.scope["path"]
        is_counted = path.startswith("/auth/") and path not in (paths.STATUS, paths.SIGN_OUT)
        if not (self._is_hosted and is_counted and connection.scope["type"] == "http"):
            return None
        if self._allowances.take(visitor_of(connection)):
            return None
        text = "Too many sign-ins have come from your network. Try again in a minute."
        return PlainTextResponse(text, 429, {"retry-after": "60", "cache-control": "no-store"})
