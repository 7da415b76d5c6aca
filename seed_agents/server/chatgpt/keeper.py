"""Keeps accounts' tokens as encrypted secrets, and renews them."""

import asyncio
import contextvars
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import AsyncFileLock

from seed_agents.server.chatgpt.grants import GrantRefused, Grants, Tokens
from seed_agents.server.live.hub import hint
from seed_agents.server.models import ModelFailure
from seed_agents.server.models.failure import sign_in_again
from seed_agents.server.store.database import Database, Transaction
from seed_agents.server.store.named import secrets
from seed_agents.server.store.vault import Vault

_RENEW_AHEAD_SECONDS = 60


@dataclass(frozen=True)
class Subscription:
    """One secret that holds tokens. As it holds none itself, an endpoint stays the same across renewals."""

    keeper: "Keeper"
    account: str
    secret_name: str

    async def access_token(self, rejected: str | None = None) -> str:
        return await self.keeper.access_token(self, rejected)


class Keeper:
    def __init__(self, db: Database, vault: Vault, grants: Grants, locks: Path) -> None:
        self._db, self._vault, self._grants, self._locks = db, vault, grants, locks
        self._renewals: dict[Tokens, asyncio.Task[None]] = {}
        self._unsaved: dict[Tokens, Tokens] = {}
        """What spent tokens were exchanged for, while the database has not taken it."""

    def read(self, tx: Transaction, subscription: Subscription) -> Tokens | None:
        account, name = subscription.account, subscription.secret_name
        if secret := secrets.find(tx, account, name):
            with suppress(ValueError):
                return Tokens.model_validate_json(self._vault.open(account, name, secret.sealed) or b"")
        return None

    def is_signed_in(self, tx: Transaction, subscription: Subscription) -> bool:
        tokens = self.read(tx, subscription)
        return bool(tokens and tokens.refresh_token)

    def save(self, tx: Transaction, subscription: Subscription, tokens: Tokens) -> None:
        account, name = subscription.account, subscription.secret_name
        was_signed_in = self.is_signed_in(tx, subscription)
        sealed = self._vault.seal(account, name, tokens.model_dump_json().encode())
        secrets.put(tx, account, name, sealed=sealed, details={"provider": "openai"})
        if was_signed_in != bool(tokens.refresh_token):
            tx.publish(hint(account, "model-provider-changed"))

    async def access_token(self, subscription: Subscription, rejected: str | None) -> str:
        tokens = await self._current(subscription)
        is_rejected = tokens.access_token == rejected
        if not is_rejected and tokens.expires_at - time.time() > _RENEW_AHEAD_SECONDS:
            return tokens.access_token
        try:
            # Stopping a reply must not abandon a refresh, which spends the old token.
            await asyncio.shield(self._renewal(subscription, tokens))
        except ModelFailure:
            if is_rejected or tokens.expires_at <= time.time():
                raise
        return (await self._current(subscription)).access_token

    async def finish_renewals(self) -> None:
        await asyncio.gather(*self._renewals.values(), return_exceptions=True)

    async def _current(self, subscription: Subscription) -> Tokens:
        tokens = await self._db.read(self.read, subscription)
        if not tokens or not tokens.refresh_token:
            raise sign_in_again()
        return tokens

    def _renewal(self, subscription: Subscription, old: Tokens) -> asyncio.Task[None]:
        """Everyone who holds `old` shares one, since OpenAI ends a sign-in whose token is used twice."""

        def forget(task: asyncio.Task[None]) -> None:
            del self._renewals[old]
            if not task.cancelled():
                task.exception()

        if old not in self._renewals:
            task = asyncio.create_task(self._renew(subscription, old), context=contextvars.Context())
            task.add_done_callback(forget)
            self._renewals[old] = task
        return self._renewals[old]

    async def _renew(self, subscription: Subscription, old: Tokens) -> None:
        # Other workers may hold `old` too.
        async with AsyncFileLock(self._locks / f"chatgpt-{subscription.account}.lock"):
            await self._exchange(subscription, old)

    async def _exchange(self, subscription: Subscription, old: Tokens) -> None:
        if await self._db.read(self.read, subscription) != old:
            return
        if old not in self._unsaved:
            try:
                self._unsaved[old] = await self._grants.refresh(old)
            except GrantRefused:
                self._unsaved[old] = Tokens(client_id=old.client_id)
        await self._db.write(self._replace, subscription, old, self._unsaved[old])
        del self._unsaved[old]

    def _replace(self, tx: Transaction, subscription: Subscription, old: Tokens, new: Tokens) -> None:
        # Meanwhile the person may have signed in again, or removed the provider.
        if self.read(tx, subscription) == old:
            self.save(tx, subscription, new)
