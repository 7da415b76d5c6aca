"""Opens envelopes, and checks that the key that signed one may act for its account."""

import asyncio

from cachetools import TTLCache

from seed_agents.protocol.capability import Delegation, read_capability
from seed_agents.protocol.envelope import SIGNER_NOT_AUTHORIZED, Envelope, open_envelope
from seed_agents.protocol.errors import Malformed, Refusal
from seed_agents.protocol.health import SIGNER_REVOKED
from seed_agents.server.live.hub import NEWS_MISSED
from seed_agents.server.safety.admission import Admission
from seed_agents.server.store import delegations
from seed_agents.server.store.database import Database

LARGEST_OPENED_ON_LOOP = 16 * 1024
TRUSTED_SECONDS = 600


class Signers:
    def __init__(self, db: Database, admission: Admission) -> None:
        self._db, self._admission = db, admission
        self._verified = TTLCache[Delegation, bool](10_000, TRUSTED_SECONDS)
        self._revocations = 0
        # Opening takes many times the envelope's size, and threads would not make it faster.
        self._opening = asyncio.Lock()
        db.hub.listeners[SIGNER_REVOKED].add(self._forget)
        db.hub.listeners[NEWS_MISSED].add(self._forget_all)

    async def authenticate(self, data: bytes) -> Envelope:
        if len(data) <= LARGEST_OPENED_ON_LOOP:
            envelope = open_envelope(data)
        else:
            async with self._opening:
                envelope = await asyncio.to_thread(open_envelope, data)
        claim = Delegation(envelope.account_id, envelope.signer_id)
        while envelope.signer_id != envelope.account_id and claim not in self._verified:
            before = self._revocations
            await self._verify(claim, envelope.capability_blob)
            # One heard meanwhile may be this key's, and newer than what was read.
            if before == self._revocations:
                self._verified[claim] = True
        return envelope

    async def _verify(self, claim: Delegation, capability: bytes | None) -> None:
        if await self._db.read(delegations.is_known, claim):
            return
        if capability is None:
            raise _unauthorized("It has shown no capability from that account.")
        try:
            proven = read_capability(capability)
        except Malformed as problem:
            raise _unauthorized(str(problem)) from None
        if proven != claim:
            raise _unauthorized("The capability is for another account or key.")
        # Anyone can make accounts and keys, so a stranger's read must not cost a row.
        if self._admission.lists(claim.account_id):
            await self._db.write(delegations.remember, claim)

    def _forget(self, account: str, signer: str) -> None:
        self._revocations += 1
        self._verified.pop(Delegation(account, signer), None)

    def _forget_all(self) -> None:
        self._revocations += 1
        self._verified.clear()


def _unauthorized(reason: str) -> Refusal:
    return Refusal(f"{SIGNER_NOT_AUTHORIZED} for this account. {reason}", 401)
