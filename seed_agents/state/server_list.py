"""Changing an account's list of servers. Every tab of the account hears of it."""

import asyncio
from collections.abc import Callable
from weakref import WeakValueDictionary

from seed_agents import net
from seed_agents.accounts import SignIn, shared_sign_ins
from seed_agents.accounts.guests import NotForGuests
from seed_agents.client import Refusal, ServerAddress, Unreachable
from seed_agents.state import connections
from seed_agents.state.connections import Server, find_server, known_servers, server_at, server_lists
from seed_agents.state.hub import Changes

_CHECK_SECONDS = 8
_TOPIC = "servers"

_changes = WeakValueDictionary[str, Changes]()


def list_changes(account_id: str) -> Changes:
    shared_sign_ins().notices.listen(_TOPIC, _announce)
    return _changes.setdefault(account_id, Changes())


def _announce(account_id: str | None) -> None:
    for each in [account_id] if account_id else list(_changes):
        if changes := _changes.get(each):
            changes.announce()


async def add_server(sign_in: SignIn, address: ServerAddress, *, even_if_down: bool = False) -> None:
    """Raises `Unreachable` if it does not answer as an agents server. That check signs nothing."""
    if sign_in.is_guest:
        raise NotForGuests
    if (listed := server_at(address, await known_servers(sign_in))) and not listed.is_passing:
        raise Refusal(f"You already have that server: {listed.label}.")
    try:
        async with asyncio.timeout(_CHECK_SECONDS):
            await refuse_if_forbidden(address.url)
            if not even_if_down:
                await connections.new_client(sign_in, Server(address, is_personal=True)).health()
    except TimeoutError:
        if not even_if_down:
            raise Unreachable(f"The agents server at {address.name} did not answer in time.") from None
    await _change(sign_in, server_lists().add, address.url)


async def remove_server(sign_in: SignIn, url: str) -> None:
    server = await find_server(sign_in, url)
    if not server.is_personal:
        raise Refusal(f"{server.label} comes with this site, so only its operator can remove it.")
    await _change(sign_in, server_lists().remove, server.url)
    await connections.disconnect(sign_in.account_id, server)


async def make_default(sign_in: SignIn, url: str) -> None:
    server = await find_server(sign_in, url)
    if server.is_passing:
        raise Refusal("This site’s server is not saved. Add it to your servers first.")
    await _change(sign_in, server_lists().prefer, server.url)


async def _change(sign_in: SignIn, write: Callable[[str, str], None], url: str) -> None:
    await asyncio.to_thread(write, sign_in.account_id, url)
    await shared_sign_ins().notices.tell(_TOPIC, sign_in.account_id)


async def refuse_if_forbidden(address: str) -> None:
    """Each connection is checked too. This tells a person at once, and not as if the server were down."""
    try:
        await connections.personal_policy().resolve(*ServerAddress(address).host_and_port)
    except net.AddressRefused as refused:
        raise Refusal(f"{refused} This site's operator can allow it in SEED_AGENTS_ALLOWED_HOSTS.") from None
    except net.AddressError:
        return
