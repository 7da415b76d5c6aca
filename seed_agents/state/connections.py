"""Which servers this site talks to, and the signed client for each."""

from dataclasses import dataclass
from functools import cache
from weakref import WeakValueDictionary

import reflex as rx

from seed_agents.accounts import SignIn
from seed_agents.client import AgentsClient, Refusal, ServerAddress, connection_pool
from seed_agents.settings import WebSettings
from seed_agents.state.identity import current_sign_in


@dataclass(frozen=True)
class Server:
    address: ServerAddress
    is_embedded: bool = False

    @property
    def url(self) -> str:
        return self.address.url

    @property
    def label(self) -> str:
        return "Built-in server" if self.is_embedded else self.address.name


@cache
def known_servers() -> list[Server]:
    settings = WebSettings()
    embedded = [settings.local_server_url] if settings.local_server_url else []
    urls = embedded + settings.server_urls.replace(",", " ").split()
    addresses = dict.fromkeys(map(ServerAddress.parse, urls))
    return [Server(address, is_embedded=index < len(embedded)) for index, address in enumerate(addresses)]


def find_server(url: object = "") -> Server:
    """The known server at `url`, or the first one if `url` is empty.

    A link must not be able to name any other: an envelope does not say which server it is for, so whoever
    received one could replay it at the real server.
    """
    servers = known_servers()
    if not servers:
        raise Refusal(
            "This site has no agents server. Its operator can name one in SEED_AGENT_SERVER_URL.", 503
        )
    if not url:
        return servers[0]
    address = ServerAddress.parse(str(url))
    for server in servers:
        if server.address == address:
            return server
    raise Refusal(f"This site is not connected to the agents server at {address.name}.", 403)


# A client lives as long as something uses it, so the tabs of one sign-in share one socket per server.
_clients = WeakValueDictionary[tuple[str, str], AgentsClient]()
_connections = cache(connection_pool)


def client_for(sign_in: SignIn, server: Server) -> AgentsClient:
    key = (sign_in.id, server.url)
    if (client := _clients.get(key)) is None:
        client = _clients[key] = AgentsClient(server.url, sign_in.signer, http=_connections())
    return client


async def connect(state: rx.State, server_url: object = "") -> AgentsClient:
    """The client for this browser's account. Raises a `SeedAgentsError` if there is none."""
    return client_for(await current_sign_in(state), find_server(server_url))
