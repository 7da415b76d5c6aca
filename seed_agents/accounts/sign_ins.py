"""Sign-ins: one for each browser, found by its cookie."""

import asyncio
import secrets
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import timedelta
from functools import cache
from hashlib import sha256
from weakref import WeakValueDictionary

from sqlmodel import Session, col, delete, or_
from starlette.requests import cookie_parser

from seed_agents.accounts.tables import SignInRow, open_accounts
from seed_agents.accounts.tokens import cipher_for, stored_id
from seed_agents.accounts.visits import Visit, Visits
from seed_agents.protocol.envelope import Signer
from seed_agents.protocol.ids import short_account_id
from seed_agents.protocol.keys import KeyPair
from seed_agents.settings import WebSettings

LIFETIME = timedelta(days=365)
FRAME_LIFETIME = timedelta(days=30)
GUEST_LIFETIME = timedelta(days=7)
RECHECK_SECONDS = 5.0
"""How soon a watcher learns of a sign-out that another process handled."""


@dataclass(frozen=True)
class Framed:
    """What sets a sign-in inside a frame apart."""

    host: str
    """The origin of the page around the frame."""
    parent_id: str | None = None
    """The sign-in that allowed it, and that it ends with."""
    guest_of: str | None = None
    """For a guest, the link of the space that it came for, or empty."""

    @property
    def lifetime(self) -> timedelta:
        return FRAME_LIFETIME if self.guest_of is None else GUEST_LIFETIME


@dataclass(frozen=True)
class SignIn:
    id: str
    signer: Signer = field(compare=False)
    name: str | None = None
    visit: Visit = field(default_factory=Visit)
    """That of the tab which is asking."""
    framed: Framed | None = None

    @property
    def is_guest(self) -> bool:
        return self.framed is not None and self.framed.guest_of is not None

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

    def frame_cookie_name(self, headers: Mapping[str, str]) -> str:
        return f"{self.cookie_name(headers)}_frame"

    def cookies_in(self, headers: Mapping[str, str]) -> list[str]:
        """The site's own, then a frame's. A host on the same domain as ours can have both."""
        cookies = cookie_parser(headers.get("cookie", ""))
        names = (self.cookie_name(headers), self.frame_cookie_name(headers))
        return [cookie for name in names if (cookie := cookies.get(name))]

    async def begin(self, signer: Signer, name: str | None = None, framed: Framed | None = None) -> str:
        """Returns the new cookie. The signer's key is stored, and cannot be read without that cookie."""
        cookie = secrets.token_urlsafe(32)
        row = SignInRow(
            id=stored_id(cookie),
            account_id=signer.account_id,
            name=name or None,
            sealed_key=bytes(cipher_for(cookie).encrypt(signer.key.seed)),
            capability=signer.capability,
            created_at=time.time(),
            **(asdict(framed) if framed else {}),
        )
        await asyncio.to_thread(self._insert, row)
        return cookie

    async def find(self, headers: Mapping[str, str]) -> SignIn | None:
        """The sign-in behind a request's headers. Nothing is cached, so a sign-out counts at once."""
        return next(iter(await self.find_all(headers)), None)

    async def find_all(self, headers: Mapping[str, str]) -> list[SignIn]:
        found: list[SignIn] = []
        for cookie in self.cookies_in(headers):
            if not (row := await asyncio.to_thread(self._live_row, stored_id(cookie))):
                continue
            if row.host is None or self.settings.may_frame(row.host, headers.get("host", "")):
                signer = Signer(KeyPair(cipher_for(cookie).decrypt(row.sealed_key)), row.capability)
                found.append(SignIn(row.id, signer, row.name, framed=_framed(row)))
        return found

    async def is_live(self, sign_in_id: str) -> bool:
        return await asyncio.to_thread(self._live_row, sign_in_id) is not None

    async def end(self, sign_in_id: str) -> None:
        """Those that it allowed inside frames end with it."""
        for each in await asyncio.to_thread(self._delete, sign_in_id):
            if ended := self._ended.get(each):
                ended.set()

    async def wait_until_ended(self, sign_in_id: str) -> None:
        ended = self._ended.setdefault(sign_in_id, asyncio.Event())
        while not ended.is_set() and await self.is_live(sign_in_id):
            with suppress(TimeoutError):
                await asyncio.wait_for(ended.wait(), RECHECK_SECONDS)

    def _live_row(self, sign_in_id: str) -> SignInRow | None:
        with Session(self.engine) as session:
            row = session.get(SignInRow, sign_in_id)
        if row is None:
            return None
        lifetime = framed.lifetime if (framed := _framed(row)) else LIFETIME
        return row if row.created_at > _oldest_alive(lifetime) else None

    def _insert(self, row: SignInRow) -> None:
        created_at = col(SignInRow.created_at)
        expired = or_(
            created_at <= _oldest_alive(LIFETIME),
            col(SignInRow.host).is_not(None) & (created_at <= _oldest_alive(FRAME_LIFETIME)),
            col(SignInRow.guest_of).is_not(None) & (created_at <= _oldest_alive(GUEST_LIFETIME)),
        )
        with Session(self.engine) as session, session.begin():
            session.exec(delete(SignInRow).where(expired))
            session.add(row)

    def _delete(self, sign_in_id: str) -> list[str]:
        family = or_(col(SignInRow.id) == sign_in_id, col(SignInRow.parent_id) == sign_in_id)
        with self.engine.begin() as connection:
            return list(connection.scalars(delete(SignInRow).where(family).returning(col(SignInRow.id))))


def _framed(row: SignInRow) -> Framed | None:
    return None if row.host is None else Framed(row.host, row.parent_id, row.guest_of)


def _oldest_alive(lifetime: timedelta) -> float:
    return time.time() - lifetime.total_seconds()


@cache
def shared_sign_ins() -> SignIns:
    """This process's sign-ins, in the data folder that its environment names."""
    return SignIns(WebSettings())
