"""An account's servers, against a real database. Every address is a stand-in on loopback."""

import asyncio
from contextlib import aclosing

import pytest

from seed_agents import net
from seed_agents.accounts import SignIn, SignIns
from seed_agents.accounts.servers import MOST_SERVERS
from seed_agents.client import Disconnected, Refusal, ServerAddress, Unreachable
from seed_agents.protocol.actions import ListAgents
from seed_agents.protocol.envelope import Signer
from seed_agents.protocol.keys import KeyPair
from seed_agents.settings import WebSettings
from seed_agents.state import connections
from seed_agents.state.connections import client_for, find_server, known_servers
from seed_agents.state.server_list import add_server, make_default, remove_server
from tests.support.agents_server import watching
from tests.support.old_server import old_server


@pytest.fixture
async def configure(tmp_path, monkeypatch):
    """`configure(**settings)` starts the web process's side afresh, on the same data. It binds nothing."""
    pools = []

    def pool(policy):
        pools.append(net.http_client(policy))
        return pools[-1]

    def start(site_urls="", **settings):
        sign_ins = SignIns(WebSettings(data_dir=tmp_path, **settings))
        monkeypatch.setattr(connections, "shared_sign_ins", lambda: sign_ins)
        monkeypatch.setenv("SEED_AGENT_SERVER_URL", site_urls)
        connections.site_servers.cache_clear()

    monkeypatch.setattr(connections, "_connections", pool)
    start()
    yield start
    connections.site_servers.cache_clear()
    await asyncio.gather(*(each.aclose() for each in pools))


def new_sign_in():
    key = KeyPair.generate()
    return SignIn(key.account_id, Signer(key))


async def test_a_list_is_one_accounts_own_and_outlasts_a_restart(configure, server):
    theirs = f"{server.url}/operators"
    configure(theirs)
    mine, other = new_sign_in(), new_sign_in()
    await add_server(mine, ServerAddress(server.url))
    await make_default(mine, server.url)
    configure(theirs)

    assert [each.url for each in await known_servers(mine)] == [theirs, server.url]
    assert (await find_server(mine)).url == server.url
    with pytest.raises(Refusal, match="not one of your servers"):
        await find_server(other, server.url)
    with pytest.raises(Refusal, match="already have"):
        await add_server(mine, ServerAddress(f"http://localhost:{server.port}"))
    with pytest.raises(Refusal, match="only its operator"):
        await remove_server(mine, theirs)
    await remove_server(mine, server.url)
    assert (await find_server(mine)).url == theirs


async def test_a_removed_server_is_sent_nothing_more(configure, server):
    sign_in = new_sign_in()
    await add_server(sign_in, ServerAddress(server.url))
    client = client_for(sign_in, await find_server(sign_in))
    async with watching(client, f"account/{sign_in.account_id}") as watch:
        await remove_server(sign_in, server.url)
        with pytest.raises(Unreachable, match="closed"):
            await watch.until(lambda _: False)
    with pytest.raises(Unreachable, match="closed"):
        await client.send(ListAgents())
    with pytest.raises(Unreachable, match="closed"):
        await anext(client.watch(f"account/{sign_in.account_id}"))


async def test_a_site_open_to_others_reaches_a_private_address_only_if_its_operator_allows(configure):
    async with old_server() as peer:
        sign_in, address = new_sign_in(), ServerAddress(peer.url)
        configure(host="0.0.0.0")
        with pytest.raises(Refusal, match="SEED_AGENTS_ALLOWED_HOSTS"):
            await add_server(sign_in, address, even_if_down=True)

        configure(host="0.0.0.0", allowed_hosts=address.name)
        await add_server(sign_in, address)
        assert peer.actions == []

        configure(host="0.0.0.0")
        client = client_for(sign_in, await find_server(sign_in))
        with pytest.raises(Unreachable, match="private or local"):
            await client.send(ListAgents())
        async with aclosing(client.watch("account/a")) as frames:
            assert isinstance(await anext(frames), Disconnected)
        assert (peer.actions, peer.connections) == ([], 0)


async def test_servers_that_are_down_can_be_added_up_to_the_limit(configure, server):
    sign_in = new_sign_in()
    *allowed, extra = (ServerAddress(f"{server.url}/{number}") for number in range(MOST_SERVERS + 1))
    with pytest.raises(Unreachable, match="did not answer as an agents server"):
        await add_server(sign_in, extra)
    for address in allowed:
        await add_server(sign_in, address, even_if_down=True)
    with pytest.raises(Refusal, match=f"up to {MOST_SERVERS}"):
        await add_server(sign_in, extra, even_if_down=True)
    assert [each.address for each in await known_servers(sign_in)] == allowed
