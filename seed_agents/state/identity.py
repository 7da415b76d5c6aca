"""Who a tab acts for. Keys stay in `accounts`; the state holds only what the page shows."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Mapping
from contextlib import asynccontextmanager
from dataclasses import replace
from urllib.parse import parse_qs

import reflex as rx
from reflex.event import EventType
from reflex.state import BaseState

from seed_agents.accounts import SignIn, sealed, shared_sign_ins
from seed_agents.hypermedia.vault import client_problem
from seed_agents.protocol.errors import Refusal


class SignedOut(Refusal):
    def __init__(self) -> None:
        super().__init__("You are signed out. Sign in to continue.", 401)


async def current_sign_in(state: rx.State) -> SignIn:
    """Ask on every action: a tab's socket outlives its sign-in."""
    if sign_in := await _find(state):
        return sign_in
    raise SignedOut


@asynccontextmanager
async def while_signed_in(sign_in: SignIn) -> AsyncGenerator[None]:
    """Interrupts its body with `SignedOut` when the sign-in ends. Wrap whatever feeds a tab live data."""
    deadline = asyncio.timeout(None)

    async def interrupt_at_the_end() -> None:
        try:
            await shared_sign_ins().wait_until_ended(sign_in.id)
        except Exception:
            # A sign-in that cannot be checked is not trusted.
            logging.getLogger(__name__).exception("Could not check a sign-in")
        deadline.reschedule(0)

    try:
        async with deadline:
            watcher = asyncio.create_task(interrupt_at_the_end())
            try:
                yield
            finally:
                watcher.cancel()
    except TimeoutError:
        if deadline.expired():
            raise SignedOut from None
        raise


def tab_of(state: rx.State) -> str:
    return state.router.session.client_token


def headers_of(state: BaseState) -> Mapping[str, str]:
    """The `host` and `cookie` that a tab's sign-in is found by. In a host app, the router's own are not."""
    return sealed.opened(state.router.headers.host, state.router.headers.cookie)


async def is_signed_in(state: BaseState) -> bool:
    return await _behind_cookie(state) is not None


async def _behind_cookie(state: BaseState) -> SignIn | None:
    return await shared_sign_ins().find(headers_of(state))


async def _find(state: rx.State) -> SignIn | None:
    if not (sign_in := await _behind_cookie(state)):
        return None
    visits, tab = shared_sign_ins().visits, tab_of(state)
    # A page's watchers start side by side, so whichever asks first takes the space from its address.
    if links := parse_qs(state.router.url.query, keep_blank_values=True).get("space"):
        return replace(sign_in, visit=await asyncio.to_thread(visits.enter, sign_in.id, tab, links[0]))
    return replace(sign_in, visit=await asyncio.to_thread(visits.of, sign_in.id, tab))


class Identity(rx.State):
    known: rx.Field[bool] = rx.field(False)
    signed_in: rx.Field[bool] = rx.field(False)
    account_id: rx.Field[str] = rx.field("")
    name: rx.Field[str] = rx.field("")
    has_local_account: rx.Field[bool] = rx.field(False)
    vault_name: rx.Field[str] = rx.field("")
    vault_problem: rx.Field[str] = rx.field("")
    is_guest: rx.Field[bool] = rx.field(False)
    offers_guest: rx.Field[bool] = rx.field(False)
    asking_host: rx.Field[str] = rx.field("")
    """In the sign-in popup, the site that asks, if it is one that may."""

    @rx.event
    async def load(self) -> EventType[()] | None:
        """Every page's first `on_load` handler."""
        await self._look_up()
        return Identity.watch if self.signed_in else None

    @rx.event(background=True, supersedes=True)
    async def watch(self) -> None:
        """Brings the invitation back when another tab signs out."""
        if sign_in := await _behind_cookie(self):
            await shared_sign_ins().wait_until_ended(sign_in.id)
        async with self:
            self._show(None)

    async def _look_up(self) -> None:
        self._show(await _find(self))

    def _show(self, sign_in: SignIn | None) -> None:
        self.known = True
        self.signed_in = sign_in is not None
        self.account_id = sign_in.account_id if sign_in else ""
        self.name = sign_in.short_name if sign_in else ""
        settings = shared_sign_ins().settings
        self.has_local_account = settings.on_loopback
        self.vault_name = settings.vault_url.partition("://")[2]
        self.vault_problem = client_problem(self.router.headers.origin)
        self.is_guest = sign_in is not None and sign_in.is_guest
        query = self.router.url.query_parameters
        has_agents = bool(query.get("agent") or query.get("space") or settings.space)
        self.offers_guest = settings.takes_guests and has_agents
        host = query.get("host", "")
        self.asking_host = host if settings.may_frame(host, headers_of(self)["host"]) else ""
