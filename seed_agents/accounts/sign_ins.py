"""Sign-ins: one for each browser, found by its cookie."""

import asyncio
import secrets
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cache
from hashlib import sha256
from weakref import WeakValueDictionary

from sqlmodel import Session, col, delete
from starlette.requests import cookie_parser

from seed_agents.accounts.tables import SignInRow, open_accounts
from seed_agents.accounts.tokens import cipher_for, stored_id
from seed_agents.accounts.visits import Visit, Visits
from seed_agents.protocol.envelope import Signer
from seed_agents.protocol.ids import short_account_id
from seed_agents.protocol.keys import KeyPair
from seed_agents.settings import WebSettings

LIFETIME = timedelta(days=365)
RECHECK_SECONDS = 5.0
"""How soon a watcher learns of a sign-out that another process handled."""


@dataclass(frozen=True)
class SignIn:
    id: str
    signer: Signer = field(compare=False)
    name: str | None = None
    visit: Visit = field(default_factory=Visit)
    """That of the tab which is asking."""

    @property
    def account_id(self) -> str:
        return self.signer.account_id

    @property
    def short_name(self) -> str:
        return self.name or short_account_id(self.account_id)


class SignIns:
    def __init__(self, settings: WebSettings) -> None:
        self.settings = settings
        self.engine = open_accounts(settings)
        self.visits = Visits()
        self._ended: WeakValueDictionary[str, asyncio.Event] = WeakValueDictionary()

    def cookie_name(self, headers: Mapping[str, str]) -> str:
        # Browsers share cookies between the ports of a host.
        instance = repr((headers.get("host"), self.settings.data_dir.as_posix()))
        return f"seed_agents_{sha256(instance.encode()).hexdigest()[:10]}"

    def cookie_in(self, headers: Mapping[str, str]) -> str | None:
        return cookie_parser(headers.get("cookie", "")).get(self.cookie_name(headers))

    async def begin(self, signer: Signer, name: str | None = None) -> str:
        """Returns the new cookie. The signer's key is stored, and cannot be read without that cookie."""
        cookie = secrets.token_urlsafe(32)
        row = SignInRow(
            id=stored_id(cookie),
            account_id=signer.account_id,
            name=name or None,
            sealed_key=bytes(cipher_for(cookie).encrypt(signer.key.seed)),
            capability=signer.capability,
            created_at=time.time(),
        )
        await asyncio.to_thread(self._insert, row)
        return cookie

    async def find(self, headers: Mapping[str, str]) -> SignIn | None:
        """The sign-in behind a request's headers. Nothing is cached, so a sign-out counts at once."""
        cookie = self.cookie_in(headers)
        if not cookie or not (row := await asyncio.to_thread(self._live_row, stored_id(cookie))):
            return None
        key = KeyPair(cipher_for(cookie).decrypt(row.sealed_key))
        return SignIn(row.id, Signer(key, row.capability), row.name)

    async def end(self, sign_in_id: str) -> None:
        await asyncio.to_thread(self._delete, sign_in_id)
        if ended := self._ended.get(sign_in_id):
            ended.set()

    async def wait_until_ended(self, sign_in_id: str) -> None:
        ended = self._ended.setdefault(sign_in_id, asyncio.Event())
        while not ended.is_set() and await asyncio.to_thread(self._live_row, sign_in_id):
            with suppress(TimeoutError):
                await asyncio.wait_for(ended.wait(), RECHECK_SECONDS)

    def _live_row(self, sign_in_id: str) -> SignInRow | None:
        with Session(self.engine) as session:
            row = session.get(SignInRow, sign_in_id)
        return row if row and row.created_at > _oldest_alive() else None

    def _insert(self, row: SignInRow) -> None:
        with Session(self.engine) as session, session.begin():
            session.exec(delete(SignInRow).where(col(SignInRow.created_at) <= _oldest_alive()))
            session.add(row)

    def _delete(self, sign_in_id: str) -> None:
        with Session(self.engine) as session, session.begin():
            session.exec(delete(SignInRow).where(col(SignInRow.id) == sign_in_id))


def _oldest_alive() -> float:
    return time.time() - LIFETIME.total_seconds()


@cache
def shared_sign_ins() -> SignIns:
    """This process's sign-ins, in the data folder that its environment names."""
    return SignIns(WebSettings())
