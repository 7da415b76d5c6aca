"""One-time codes, which carry a sign-in from a popup to the frame that opened it. Every method blocks."""

import secrets
from datetime import timedelta

from sqlalchemy import Engine

from seed_agents.accounts.one_time import OneTime
from seed_agents.accounts.sign_ins import SignIn
from seed_agents.accounts.tables import FrameCodeRow
from seed_agents.protocol.envelope import Signer
from seed_agents.protocol.keys import KeyPair

LIFETIME = timedelta(minutes=1)


class FrameCodes:
    """A code is of use only with the host that it was issued for."""

    def __init__(self, engine: Engine) -> None:
        self._codes = OneTime(engine, FrameCodeRow, LIFETIME)

    def issue(self, sign_in: SignIn, host: str) -> str:
        code, signer = secrets.token_urlsafe(32), sign_in.signer
        self._codes.keep([code, host], [sign_in.id, signer.key.seed, signer.capability, sign_in.name])
        return code

    def take(self, code: str, host: str) -> SignIn | None:
        """The sign-in that agreed."""
        if (fields := self._codes.take([code, host])) is None:
            return None
        sign_in_id, seed, capability, name = fields
        return SignIn(sign_in_id, Signer(KeyPair(seed), capability), name)
