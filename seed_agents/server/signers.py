"""Opens envelopes, and checks that the key that signed one may act for its account."""

import asyncio

from cachetools import LRUCache

from seed_agents.protocol.capability import Delegation, read_capability
from seed_agents.protocol.envelope import SIGNER_NOT_AUTHORIZED, Envelope, open_envelope
from seed_agents.protocol.errors import Malformed, Refusal
from seed_agents.server.store import delegations
from seed_agents.server.store.database import Database

LARGEST_OPENED_ON_LOOP = 16 * 1024


class Signers:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._verified: LRUCache[Delegation, bool] = LRUCache(10_000)

    async def authenticate(self, data: bytes) -> Envelope:
        small = len(data) <= LARGEST_OPENED_ON_LOOP
        envelope = open_envelope(data) if small else await asyncio.to_thread(open_envelope, data)
        claim = Delegation(envelope.account_id, envelope.signer_id)
        if envelope.signer_id != envelope.account_id and not self._verified.get(claim):
            await self._verify(claim, envelope.capability_blob)
            self._verified[claim] = True
        return envelope

    async def _verify(self, claim: Delegation, capability: bytes | None) -> None:
        if capability is None:
            if not await self._db.read(delegations.is_known, claim):
                raise _unauthorized("It has shown no capability from that account.")
            return
        try:
            proven = read_capability(capability)
        except Malformed as problem:
            raise _unauthorized(str(problem)) from None
        if proven != claim:
            raise _unauthorized("The capability is for another account or key.")
        await self._db.write(delegations.remember, claim)


def _unauthorized(reason: str) -> Refusal:
    return Refusal(f"{SIGNER_NOT_AUTHORIZED} for this account. {reason}", 401)
