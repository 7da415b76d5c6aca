"""Which servers an account talks to, and the signed client for each."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from weakref import WeakValueDictionary

import httpx2
import reflex as rx

from seed_agents import net
from seed_agents.accounts import SignIn, shared_sign_ins
from seed_agents.accounts.guests import GuestClient
from seed_agents.accounts.servers import ServerLists
from seed_agents.client import AgentsClient, Refusal, ServerAddress, connection_pool
from seed_agents.settings import Settings, WebSettings
from seed_agents.state.identity import current_sign_in
from seed_agents.state.spaces.reading import link_in_play, operator_link, server_of, space_at

MOST_PUBLISHED = 20
_SPACE_WAIT_SECONDS = 1


@dataclass(frozen=True)
class Server:
    address: ServerAddress
    is_embedded: bool = False
    is_personal: bool = False
    """The account added it, rather than the site's operator."""
    is_default: bool = False
    is_this_site: bool = False
    """The space in play names it."""
    is_passing: bool = False
    """Nothing else does, so it is never saved."""
    published: tuple[str, ...] = ()
    """The ids of that space's agents."""

    @property
    def url(self) -> str:
        return self.address.url

    @property
    def label(self) -> str:
        name = "Built-in server" if self.is_embedded else self.address.name
        return "This site" if self.is_passing else f"{name} (this site)" if self.is_this_site else name


@cache
def site_servers() -> list[Server]:
    """Those that every account has."""
    settings = WebSettings()
    embedded = [settings.local_server_url] if settings.local_server_url else []
    urls = embedded + settings.server_urls.replace(",", " ").split()
    addresses = dict.fromkeys(map(ServerAddress.parse, urls))
    return [Server(address, is_embedded=index < len(embedded)) for index, address in enumerate(addresses)]


def server_lists() -> ServerLists:
    return ServerLists(shared_sign_ins().engine)


async def known_servers(sign_in: SignIn) -> list[Server]:
    """The site's, the account's own, then the space's. Unless there are none, exactly one is the default."""
    saved = await asyncio.to_thread(server_lists().read, sign_in.account_id)
    servers = list(site_servers())
    for address in map(ServerAddress, saved.urls):
        if not server_at(address, servers):
            servers.append(Server(address, is_personal=True))
    servers = await _with_space(sign_in, servers)
    default = next((server for server in servers if server.url == saved.default), servers and servers[0])
    return [replace(server, is_default=server is default) for server in servers]


async def _with_space(sign_in: SignIn, servers: list[Server]) -> list[Server]:
    if not (link := link_in_play(sign_in)):
        return servers
    lookup = space_at(link)
    # A slow site must not hold up the other servers. `Directory` announces a space that arrives later.
    with suppress(TimeoutError):
        async with asyncio.timeout(_SPACE_WAIT_SECONDS):
            await asyncio.gather(lookup.known(), space_at(operator_link()).known())
    if lookup.value is None or (address := server_of(lookup.value)) is None:
        return servers
    published = lookup.value.agent_ids[:MOST_PUBLISHED]
    if listed := server_at(address, servers):
        marked = replace(listed, is_this_site=True, published=published)
        return [marked if server is listed else server for server in servers]
    passing = Server(address, is_this_site=True, is_passing=True, published=published)
    if address.url in sign_in.visit.agreed or address == server_of(space_at(operator_link()).value):
        return [*servers, passing]
    # A guest was made for this space and has no other server, so there is nothing to replay its actions at.
    return [passing] if sign_in.framed and sign_in.framed.guest_of == link else servers


def server_at(address: ServerAddress, servers: list[Server]) -> Server | None:
    return next((server for server in servers if server.address.is_same_as(address)), None)


async def find_server(sign_in: SignIn, url: str = "") -> Server:
    """The known server at `url`, or the default one if `url` is empty.

    A link must not be able to name any other: an envelope does not say which server it is for, so whoever
    received one could replay it at the real server.
    """
    servers = await known_servers(sign_in)
    if url:
        address = ServerAddress.parse(url)
        if server := server_at(address, servers):
            return server
        raise Refusal(f"The agents server at {address.name} is not one of your servers.", 403)
    if not servers:
        raise Refusal("You have no agents server yet. Add one in Settings.", 503)
    return next(server for server in servers if server.is_default)


async def find_server_in_any_tab(sign_in: SignIn, url: str) -> Server:
    """For a plain HTTP request, which does not say what tab it is from."""
    try:
        return await find_server(sign_in, url)
    except Refusal:
        visit = await asyncio.to_thread(shared_sign_ins().visits.with_server, sign_in.id, url)
        if sign_in.framed and not visit.link:
            visit = replace(visit, link=sign_in.framed.guest_of or "")
        return await find_server(replace(sign_in, visit=visit), url)


# A client lives as long as something uses it, so the tabs of one sign-in share one socket per server.
_clients = WeakValueDictionary[tuple[str, str, bool], AgentsClient]()
_connections = cache(connection_pool)


def named_policy(settings: Settings, *own_urls: str | None) -> net.Policy:
    """Where the addresses that other servers and documents name may lead: even on loopback, nowhere new."""
    own = [httpx2.URL(url).netloc.decode() for url in own_urls if url]
    return net.Policy(frozenset([*own, *settings.allowed_hosts.replace(",", " ").split()]))


def personal_policy() -> net.Policy:
    """Where the addresses that people add may lead."""
    settings = shared_sign_ins().settings
    return replace(named_policy(settings), allow_private=settings.on_loopback)


def new_client(sign_in: SignIn, server: Server) -> AgentsClient:
    policy = personal_policy() if server.is_personal else net.ANYWHERE
    if server.is_passing:
        policy = named_policy(shared_sign_ins().settings)
    kind = GuestClient if sign_in.is_guest else AgentsClient
    return kind(server.url, sign_in.signer, policy=policy, http=_connections(policy))


def client_for(sign_in: SignIn, server: Server) -> AgentsClient:
    key = (sign_in.id, server.url, server.is_passing)
    if (client := _clients.get(key)) is None:
        client = _clients[key] = new_client(sign_in, server)
    return client


async def disconnect(account_id: str, server: Server) -> None:
    """Whatever still holds one of the account's clients for `server` can sign nothing more with it."""
    keys = [key for key, each in _clients.items() if (each.account_id, key[1]) == (account_id, server.url)]
    await asyncio.gather(*(_clients.pop(key).aclose() for key in keys))


async def connect(state: rx.State, server_url: str = "") -> AgentsClient:
    """The client for this browser's account. Raises a `SeedAgentsError` if there is none."""
    sign_in = await current_sign_in(state)
    return client_for(sign_in, await find_server(sign_in, server_url))
