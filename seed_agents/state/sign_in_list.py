"""The account's sign-ins on this site, and ending those of other browsers."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

import reflex as rx

from seed_agents.accounts import SignIn, shared_sign_ins
from seed_agents.accounts.sign_ins import Listed
from seed_agents.client import Refusal, SeedAgentsError
from seed_agents.protocol.actions import RevokeSigner
from seed_agents.protocol.health import REVOKE_SIGNER
from seed_agents.state.connections import Server, client_for, known_servers
from seed_agents.state.handlers import publish, reporting
from seed_agents.state.identity import current_sign_in

MOST_SHOWN = 100


@dataclass(frozen=True)
class SignInView:
    id: str = ""
    browser: str = ""
    since: int = 0
    """In milliseconds."""
    host: str = ""
    """For the panel on another site, that site."""
    is_this_one: bool = False


class SignInListState(rx.State):
    sign_ins: rx.Field[list[SignInView]] = rx.field(default_factory=list)
    problem: rx.Field[str] = rx.field("")

    @rx.event(background=True)
    async def load(self) -> None:
        async with reporting(self):
            await self._show(await current_sign_in(self))

    @rx.event(background=True)
    async def end(self, sign_in_id: str) -> None:
        await self._end(lambda each: each.id == sign_in_id)

    @rx.event(background=True)
    async def end_others(self) -> None:
        await self._end(lambda _: True)

    async def _end(self, is_chosen: Callable[[Listed], bool]) -> None:
        async with reporting(self):
            own = await current_sign_in(self)
            chosen = [each for each in await _listed_for(own) if each.id != own.id and is_chosen(each)]
            await shared_sign_ins().end(*(each.id for each in chosen))
            await self._show(own)
            await revoke_keys(own, [each.signer_id for each in chosen if each.signer_id])

    async def _show(self, own: SignIn) -> None:
        listed = sorted(await _listed_for(own), key=lambda each: each.id != own.id)
        await publish(self, sign_ins=[_view(each, own) for each in listed[:MOST_SHOWN]])


async def _listed_for(own: SignIn) -> list[Listed]:
    if own.framed:
        raise Refusal("Sign-ins are managed on the site itself, not from another site's page.", 403)
    return await shared_sign_ins().listed(own.account_id)


def _view(listed: Listed, own: SignIn) -> SignInView:
    host = listed.framed.host if listed.framed else ""
    since = int(listed.created_at * 1000)
    return SignInView(listed.id, listed.browser or "Unknown browser", since, host, listed.id == own.id)


async def revoke_keys(own: SignIn, signer_ids: list[str]) -> None:
    """This site has deleted the keys. That does not stop a copy, such as one from a stolen backup."""

    async def failure_at(server: Server) -> str | None:
        client = client_for(own, server)
        try:
            if REVOKE_SIGNER in (await client.health()).extensions:
                for signer_id in signer_ids:
                    await client.send(RevokeSigner(signer_id=signer_id))
        except SeedAgentsError:
            return server.label
        return None

    servers = await known_servers(own) if signer_ids else []
    if failed := [label for label in await asyncio.gather(*map(failure_at, servers)) if label]:
        raise Refusal(f"Signed out, and the key is deleted here. It was not revoked on: {', '.join(failed)}.")
