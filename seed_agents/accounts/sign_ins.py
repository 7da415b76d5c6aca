"""Sign-ins: one for each browser, found by its cookie."""

import asyncio
import secrets
import time
from collections.abc import Callable, Coroutine, Mapping
from contextlib import suppress
from contextvars import Context
from dataclasses import asdict, dataclass, field
from datetime import timedelta
from functools import cache
from hashlib import sha256
from typing import Any

from cachetools.func import ttl_cache
from sqlalchemy import ColumnElement, Row
from sqlalchemy.exc import OperationalError
from sqlmodel import Session, col, delete, or_, select
from starlette.requests import cookie_parser

from seed_agents.accounts.browsers import browser_name
from seed_agents.accounts.notices import Notices
from seed_agents.accounts.tables import SignInRow, VisitRow, in_turn, lookup, open_accounts
from seed_agents.accounts.tokens import cipher_for, key_with, stored_id
from seed_agents.accounts.visits import Visit, Visits
from seed_agents.protocol.capability import read_capability
from seed_agents.protocol.envelope import Signer
from seed_agents.protocol.ids import short_account_id
from seed_agents.protocol.keys import KeyPair
from seed_agents.settings import WebSettings

LIFETIME = timedelta(days=365)
FRAME_LIFETIME = timedelta(days=30)
GUEST_LIFETIME = timedelta(days=7)
RECHECK_SECONDS = 30.0
"""How soon a watcher learns that a sign-in has expired. Of a sign-out, it is told."""
_ENDED = "ended"
_BY_ID = lookup(SignInRow, "id")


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
    tab_key: bytes = field(default=b"", compare=False, repr=False)
    """Seals what its tabs carry. It takes the cookie and the database to know it, so a browser cannot."""

    @property
    def is_guest(self) -> bool:
        return self.framed is not None and self.framed.guest_of is not None

    @property
    def account_id(self) -> str:
        return self.signer.account_id

    @property
    def short_name(self) -> str:
        return self.name or short_account_id(self.account_id)


@dataclass(frozen=True)
class Listed:
    """A sign-in, as its account's other browsers see it."""

    id: str
    browser: str
    created_at: float
    framed: Framed | None
    signer_id: str | None
    """Its delegated key. A frame has none of its own: it borrows that of the browser around it."""


class SignIns:
    def __init__(self, settings: WebSettings) -> None:
        self.settings = settings
        self.engine = open_accounts(settings)
        self.visits = Visits(self.engine)
        self.notices = Notices(self.engine)
        self._watches: dict[str, _Watch] = {}

    def cookie_name(self, headers: Mapping[str, str]) -> str:
        # Browsers share cookies between the ports of a host.
        instance = repr((headers.get("host"), self.settings.data_dir.as_posix()))
        # With this prefix, no other site of our domain can plant a sign-in of its own choosing.
        prefix = "__Host-" if self.settings.is_https else ""
        return f"{prefix}seed_agents_{sha256(instance.encode()).hexdigest()[:10]}"

    def frame_cookie_name(self, headers: Mapping[str, str]) -> str:
        return f"{self.cookie_name(headers)}_frame"

    def cookies_in(self, headers: Mapping[str, str]) -> list[str]:
        """The site's own, then a frame's. A host on the same domain as ours can have both."""
        cookies = cookie_parser(headers.get("cookie", ""))
        names = (self.cookie_name(headers), self.frame_cookie_name(headers))
        return [cookie for name in names if (cookie := cookies.get(name))]

    async def begin(
        self, signer: Signer, name: str | None = None, framed: Framed | None = None, user_agent: str = ""
    ) -> str:
        """Returns the new cookie. The signer's key is stored, and cannot be read without that cookie."""
        cookie = secrets.token_urlsafe(32)
        row = SignInRow(
            id=stored_id(cookie),
            account_id=signer.account_id,
            name=name or None,
            sealed_key=bytes(cipher_for(cookie).encrypt(signer.key.seed)),
            capability=signer.capability,
            created_at=time.time(),
            browser=browser_name(user_agent),
            **(asdict(framed) if framed else {}),
        )
        await asyncio.to_thread(self._insert, row)
        return cookie

    async def find(self, headers: Mapping[str, str]) -> SignIn | None:
        """The sign-in behind a request's headers. Its row is read each time, so a sign-out counts at once."""
        return next(iter(await self.find_all(headers)), None)

    async def find_all(self, headers: Mapping[str, str]) -> list[SignIn]:
        found: list[SignIn] = []
        for cookie in self.cookies_in(headers):
            if not (row := await asyncio.to_thread(self._live_row, stored_id(cookie))):
                continue
            if row.host is None or self.settings.may_frame(row.host, headers.get("host", "")):
                signer = _unsealed(cookie, row.sealed_key, row.capability)
                tab_key = key_with(cookie, row.sealed_key)
                found.append(SignIn(row.id, signer, row.name, framed=_framed(row), tab_key=tab_key))
        return found

    async def is_live(self, sign_in_id: str) -> bool:
        return await asyncio.to_thread(self._live_row, sign_in_id) is not None

    async def listed(self, account_id: str) -> list[Listed]:
        """Newest first."""
        return [_listed(row) for row in await asyncio.to_thread(self._live_rows, account_id)]

    async def end(self, *sign_in_ids: str) -> None:
        """Those that they allowed inside frames end with them."""
        await self.notices.tell(_ENDED, *await asyncio.to_thread(self._delete, sign_in_ids))

    async def wait_until_ended(self, sign_in_id: str) -> None:
        """All who wait for one sign-in share one task, which stops when the last has gone."""
        self.notices.listen(_ENDED, self._recheck)
        if (watch := self._watches.get(sign_in_id)) is None:
            watch = self._watches[sign_in_id] = _Watch(lambda due: self._until_ended(sign_in_id, due))
        watch.waiters += 1
        try:
            await asyncio.shield(watch.task)
        finally:
            watch.waiters -= 1
            if not watch.waiters:
                del self._watches[sign_in_id]
                watch.task.cancel()

    def _recheck(self, sign_in_id: str | None) -> None:
        for each in [sign_in_id] if sign_in_id else self._watches:
            if watch := self._watches.get(each):
                watch.due.set()

    async def _until_ended(self, sign_in_id: str, due: asyncio.Event) -> None:
        while True:
            due.clear()
            # A restart of the database signs nobody out. Until it is back, no action gets through either.
            with suppress(OperationalError):
                if not await self.is_live(sign_in_id):
                    return
            with suppress(TimeoutError):
                async with asyncio.timeout(RECHECK_SECONDS):
                    await due.wait()

    def _live_row(self, sign_in_id: str) -> Row | None:
        with self.engine.connect() as connection:
            row = connection.execute(_BY_ID, {"id": sign_in_id}).first()
        return row if row and _is_alive(row) else None

    def _live_rows(self, account_id: str) -> list[SignInRow]:
        rows = select(SignInRow).filter_by(account_id=account_id).order_by(col(SignInRow.created_at).desc())
        with Session(self.engine) as session:
            return list(filter(_is_alive, session.exec(rows)))

    def _insert(self, row: SignInRow) -> None:
        created_at = col(SignInRow.created_at)
        expired = or_(
            created_at <= _oldest_alive(LIFETIME),
            col(SignInRow.host).is_not(None) & (created_at <= _oldest_alive(FRAME_LIFETIME)),
            col(SignInRow.guest_of).is_not(None) & (created_at <= _oldest_alive(GUEST_LIFETIME)),
        )
        with in_turn(self.engine) as session:
            _delete_where(session, expired)
            session.add(row)

    def _delete(self, ids: tuple[str, ...]) -> list[str]:
        with in_turn(self.engine) as session:
            return _delete_where(session, col(SignInRow.id).in_(ids) | col(SignInRow.parent_id).in_(ids))


class _Watch:
    def __init__(self, run: Callable[[asyncio.Event], Coroutine[Any, Any, None]]) -> None:
        self.waiters = 0
        self.due = asyncio.Event()
        self.task = asyncio.create_task(run(self.due), context=Context())


@ttl_cache(maxsize=1000, ttl=10)
def _unsealed(cookie: str, sealed_key: bytes, capability: bytes | None) -> Signer:
    """One page asks some thirty times, and each would check the capability's signature."""
    return Signer(KeyPair(cipher_for(cookie).decrypt(sealed_key)), capability)


def _delete_where(session: Session, condition: ColumnElement[bool]) -> list[str]:
    their_visits = col(VisitRow.sign_in_id).in_(select(SignInRow.id).where(condition))
    session.exec(delete(VisitRow).where(their_visits))
    return list(session.scalars(delete(SignInRow).where(condition).returning(col(SignInRow.id))))


def _is_alive(row: SignInRow | Row) -> bool:
    return row.created_at > _oldest_alive(framed.lifetime if (framed := _framed(row)) else LIFETIME)


def _listed(row: SignInRow) -> Listed:
    own_key = read_capability(row.capability).delegate_id if row.capability and not row.host else None
    return Listed(row.id, row.browser, row.created_at, _framed(row), own_key)


def _framed(row: SignInRow | Row) -> Framed | None:
    return None if row.host is None else Framed(row.host, row.parent_id, row.guest_of)


def _oldest_alive(lifetime: timedelta) -> float:
    return time.time() - lifetime.total_seconds()


@cache
def shared_sign_ins() -> SignIns:
    """This process's sign-ins, in the data folder that its environment names."""
    return SignIns(WebSettings())
