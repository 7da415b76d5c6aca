"""Each part that calls a user's or a model's address, against each way of disguising a private one."""

from contextlib import aclosing, suppress
from ipaddress import ip_address

import httpx2
import pytest

from seed_agents import net
from seed_agents.client import AgentsClient
from seed_agents.hypermedia.pages import address_behind
from seed_agents.hypermedia.site import Site
from seed_agents.protocol.errors import SeedAgentsError
from seed_agents.protocol.keys import KeyPair
from seed_agents.server.mcp.connection import Target
from seed_agents.server.mcp.traffic import Traffic
from seed_agents.server.models import ModelFailure, close_connections
from seed_agents.server.models.connections import client_for
from seed_agents.server.models.endpoint import Endpoint
from seed_agents.server.tools.web.fetch import fetch
from tests.support.own_network import serving

OUTSIDE = "127.0.0.2"
LOOPBACK_SPELLINGS = [
    *(
        "127.0.0.1",
        "2130706433",
        "0x7f000001",
        "0x7F.0.0.1",
        "017700000001",
        "0177.0.0.1",
        "127.1",
        "127.0.1",
    ),
    *(
        "0",
        "0.0.0.0",
        "127.0.0.1.",
        "%31%32%37.0.0.1",
        "\uff11\uff12\uff17.0.0.1",
        "127\u30020\u30020\u30021",
    ),
    *("[::1]", "[::]", "[::1%25lo]", "[::1%lo]", "[::ffff:127.0.0.1]", "[0:0:0:0:0:FFFF:7f00:1]"),
    *("[::127.0.0.1]", "[::ffff:0:7f00:1]", "[64:ff9b::7f00:1]", "[64:ff9b:1::7f00:1]", "[2002:7f00:1::]"),
    *("other.test", "OTHER.test.", "bücher.test", "xn--bcher-kva.test", "other\u3002test", "sïte.test"),
    *("site.test@other.test", "site.test:80@127.0.0.1", "site.test\\@other.test", "site.test.other.test"),
]


async def web_page(url, policy):
    async with fetch(policy, url, 30):
        pass


async def web_link(url, policy):
    await address_behind(f"{url}/page", policy)


async def seed_file(url, policy):
    async with Site(url, policy) as site, site.file("bafy"):
        pass


async def agents_server(url, policy):
    async with AgentsClient(url, KeyPair.generate(), policy=policy) as client:
        await client.health()


async def agents_socket(url, policy):
    async with (
        AgentsClient(url, KeyPair.generate(), policy=policy) as client,
        aclosing(client.watch("sessions/1")) as frames,
    ):
        await anext(frames)


async def model_provider(url, policy):
    try:
        await client_for(Endpoint("custom", url, policy=policy)).get(url, follow_redirects=True)
    finally:
        await close_connections()


async def mcp_server(url, policy):
    async with Traffic(policy).client(Target(url)) as client:
        await client.post(url, follow_redirects=True)


@pytest.fixture(
    params=[web_page, web_link, seed_file, agents_server, agents_socket, model_provider, mcp_server]
)
def call(request):
    """What matters is where it connects. The servers here answer nothing that it could use."""

    async def attempt(url, policy):
        with suppress(SeedAgentsError, ModelFailure, httpx2.HTTPError, httpx2.InvalidURL):
            await request.param(url, policy)

    return attempt


@pytest.fixture
def outside(monkeypatch):
    """Makes one more address of our own count as public."""
    is_public = net._is_public
    monkeypatch.setattr(
        net, "_is_public", lambda address: address == ip_address(OUTSIDE) or is_public(address)
    )


@pytest.fixture(autouse=True)
def _more_names(names):
    for name in ("xn--bcher-kva.test", "xn--ste-zma.test", "site.test.other.test"):
        names[name] = ["127.0.0.1"]


async def test_no_spelling_of_a_private_address_is_dialled(call, dialled):
    policy = net.Policy(frozenset({"site.test"}))
    async with serving() as (port, received):
        for host in LOOPBACK_SPELLINGS:
            await call(f"http://{host}:{port}", policy)
            assert dialled == [], host
        await call(f"http://site.test:{port}", policy)
    assert received


@pytest.mark.parametrize("scheme", ["http", "ws"])
async def test_an_allowed_host_cannot_redirect_to_a_private_one(call, scheme):
    async with serving() as (inner, reached):
        for host in ("other.test", "0x7f.1", "site.test"):
            async with serving(f"307 Moved\r\nLocation: {scheme}://{host}:{inner}/") as (outer, asked):
                await call(f"http://site.test:{outer}", net.Policy(frozenset({f"site.test:{outer}"})))
            assert (bool(asked), reached) == (True, []), host


@pytest.mark.usefixtures("outside")
async def test_a_name_that_turns_private_is_not_followed_there(call, names, dialled):
    names["site.test"] = iter([[OUTSIDE], *[["127.0.0.1"], [OUTSIDE, "127.0.0.1"]] * 9])
    async with serving() as (port, _), serving("307 Moved\r\nLocation: /again", host=OUTSIDE, port=port):
        for _ in range(3):
            await call(f"http://site.test:{port}", net.PUBLIC)
    assert dialled == [OUTSIDE]


async def test_an_allowed_name_may_be_written_in_any_of_its_forms(call):
    async with serving() as (port, received):
        for allowed in ("Bücher.test", f"xn--bcher-kva.test.:{port}"):
            await call(f"http://bücher.test:{port}", net.Policy(frozenset({allowed})))
            assert received, allowed
            received.clear()
