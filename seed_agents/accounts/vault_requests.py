"""Session keys that wait while their browser is at the vault. Every method blocks."""

from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import Engine

from seed_agents.accounts.one_time import OneTime
from seed_agents.accounts.tables import VaultRequestRow
from seed_agents.protocol.keys import KeyPair

LIFETIME = timedelta(hours=1)


@dataclass(frozen=True)
class VaultRequest:
    key: KeyPair
    origin: str
    page: str
    """The path to return to."""


class VaultRequests:
    """Finding or reading one takes both its `state` and the cookie of the browser that made it."""

    def __init__(self, engine: Engine) -> None:
        self._requests = OneTime(engine, VaultRequestRow, LIFETIME)

    def keep(self, cookie: str, state: str, request: VaultRequest) -> None:
        self._requests.keep([cookie, state], [request.key.seed, request.origin, request.page])

    def take(self, cookie: str, state: str) -> VaultRequest | None:
        if (fields := self._requests.take([cookie, state])) is None:
            return None
        seed, origin, page = fields
        return VaultRequest(KeyPair(seed), origin, page)
