"""Session keys that wait while their browser is at the vault. Every method blocks."""

import json
import time
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import Engine
from sqlmodel import Session, col, delete

from seed_agents.accounts.tables import VaultRequestRow as Row
from seed_agents.accounts.tokens import cipher_for, stored_id
from seed_agents.protocol import cbor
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
        self._engine = engine

    def keep(self, cookie: str, state: str, request: VaultRequest) -> None:
        token = json.dumps([cookie, state])
        sealed = cipher_for(token).encrypt(cbor.encode([request.key.seed, request.origin, request.page]))
        with Session(self._engine) as session, session.begin():
            session.exec(delete(Row).where(col(Row.created_at) <= _oldest_alive()))
            session.add(Row(id=stored_id(token), sealed=bytes(sealed), created_at=time.time()))

    def take(self, cookie: str, state: str) -> VaultRequest | None:
        """Exactly one caller gets it."""
        token = json.dumps([cookie, state])
        taking = delete(Row).where(col(Row.id) == stored_id(token), col(Row.created_at) > _oldest_alive())
        with self._engine.begin() as connection:
            sealed = connection.scalar(taking.returning(col(Row.sealed)))
        if sealed is None:
            return None
        seed, origin, page = cbor.decode(cipher_for(token).decrypt(sealed))
        return VaultRequest(KeyPair(seed), origin, page)


def _oldest_alive() -> float:
    return time.time() - LIFETIME.total_seconds()
