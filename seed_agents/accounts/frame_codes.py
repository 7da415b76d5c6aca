"""One-time codes, which carry a sign-in from a popup to the frame that opened it. Every method blocks."""

import json
import secrets
import time
from datetime import timedelta

from sqlalchemy import Engine
from sqlmodel import Session, col, delete

from seed_agents.accounts.sign_ins import SignIn
from seed_agents.accounts.tables import FrameCodeRow as Row
from seed_agents.accounts.tokens import cipher_for, stored_id
from seed_agents.protocol import cbor
from seed_agents.protocol.envelope import Signer
from seed_agents.protocol.keys import KeyPair

LIFETIME = timedelta(minutes=1)


class FrameCodes:
    """A code is of use only with the host that it was issued for."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def issue(self, sign_in: SignIn, host: str) -> str:
        code = secrets.token_urlsafe(32)
        token, signer = json.dumps([code, host]), sign_in.signer
        fields = [sign_in.id, signer.key.seed, signer.capability, sign_in.name]
        sealed = bytes(cipher_for(token).encrypt(cbor.encode(fields)))
        with Session(self._engine) as session, session.begin():
            session.exec(delete(Row).where(col(Row.created_at) <= _oldest_alive()))
            session.add(Row(id=stored_id(token), sealed=sealed, created_at=time.time()))
        return code

    def take(self, code: str, host: str) -> SignIn | None:
        """The sign-in that agreed. Exactly one caller gets it."""
        token = json.dumps([code, host])
        taking = delete(Row).where(col(Row.id) == stored_id(token), col(Row.created_at) > _oldest_alive())
        with self._engine.begin() as connection:
            sealed = connection.scalar(taking.returning(col(Row.sealed)))
        if sealed is None:
            return None
        sign_in_id, seed, capability, name = cbor.decode(cipher_for(token).decrypt(sealed))
        return SignIn(sign_in_id, Signer(KeyPair(seed), capability), name)


def _oldest_alive() -> float:
    return time.time() - LIFETIME.total_seconds()
