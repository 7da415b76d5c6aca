import asyncio
from contextlib import aclosing
from dataclasses import replace

import pytest

from seed_agents import net
from seed_agents.accounts import SignIn, shared_sign_ins
from seed_agents.accounts.guests import NotForGuests
from seed_agents.accounts.sign_ins import Framed
from seed_agents.accounts.visits import Visit
from seed_agents.client import AgentsClient, Refusal, ServerAddress, Unreachable
from seed_agents.protocol import actions as a
from seed_agents.protocol.envelope import Signer
from seed_agents.protocol.ids import HmId
from seed_agents.protocol.keys import KeyPair
from seed_agents.protocol.records import AgentInfo
from seed_agents.state import connections
from seed_agents.state.connections import Server, find_server, find_server_in_any_tab, known_servers
from seed_agents.state.directory import views
from seed_agents.state.directory.feed import ServerFeed
from seed_agents.state.directory.published import PublishedAgent
from seed_agents.state.hub import Changes, each_change
from seed_agents.state.server_list import add_server, make_default
from seed_agents.state.spaces.publishing import OtherServer, publish_agent, withdraw_agent
from seed_agents.state.spaces.reading import space_at
from tests.support.agents_server import create_agent, create_session, definition
from tests.support.old_server import SESSION, OldServer, old_server
from tests.support.product import closed_url
from tests.support.sharing import share


@pytest.fixture
async def configure(tmp_path, monkeypatch, seed_site, server):
    pools = []

    def pool(policy):
        pools.append(net.http_client(policy))
        return pools[-1]

    def start(**settings):
        for name, value in ({"data_dir": tmp_path, **seed_site.server_settings} | settings).items():
            monkeypatch.setenv(f"SEED_AGENTS_{name.upper()}", str(value))
        shared_sign_ins.cache_clear()

    monkeypatch.setattr(connections, "_connections", pool)
    monkeypatch.setattr(connections, "site_servers", list)
    start(allowed_hosts=ServerAddress(server.url).name)
    yield start
    shared_sign_ins.cache_clear()
    await asyncio.gather(*(each.aclose() for each in pools))


def sign_in_as(key=None):
    signer = Signer.delegated(key or KeyPair.generate())
    return SignIn(signer.key.account_id, signer)


def new_space(seed_site, **metadata):
    seed_site.publish_document(key := KeyPair.generate(), "", "Welcome.", name="Orchard", **metadata)
    return key


async def read_link(key):
    await space_at(link := f"hm://{key.account_id}/any/page").known()
    return link


def agent(agent_id, public_read=True):
    times = {"created_at": 1, "updated_at": 1}
    return AgentInfo(
        id=agent_id, account="a", definition=definition(), status="idle", public_read=public_read, **times
    )


async def until(changes, holds):
    async with asyncio.timeout(30), aclosing(each_change(changes, pause=0)) as each:
        async for _ in each:
            if holds():
                return


async def test_a_links_server_is_signed_for_only_once_agreed_and_never_saved(configure, seed_site, server):
    link = await read_link(new_space(seed_site, agentServerUrl=f" {server.url}/ ", spaceAgents={"g": 0}))
    sign_in, visits = sign_in_as(), shared_sign_ins().visits

    def tab(name):
        return replace(sign_in, visit=visits.of(sign_in.id, name))

    for name in ("first", "second"):
        visits.enter(sign_in.id, name, link)
    for find in (find_server, find_server_in_any_tab):
        with pytest.raises(Refusal, match="not one of your servers"):
            await find(tab("first"), server.url)

    visits.agree(sign_in.id, "first", server.url)
    [found] = await known_servers(tab("first"))
    assert (found.url, found.label, found.published) == (server.url, "This site", ("g",))
    assert await find_server_in_any_tab(sign_in, server.url) == found
    assert await known_servers(tab("second")) == []
    with pytest.raises(Refusal, match="not saved"):
        await make_default(tab("first"), server.url)
    visits.enter(sign_in.id, "first", "")
    assert await known_servers(tab("first")) == []

    await add_server(sign_in, ServerAddress(server.url))
    [own] = await known_servers(tab("second"))
    assert (own.is_passing, own.published) == (False, ("g",))


async def test_the_operators_space_needs_no_agreement_but_a_public_or_allowed_server(
    configure, seed_site, server
):
    operators, other = (new_space(seed_site, agentServerUrl=server.url) for _ in range(2))
    configure(space=await read_link(operators), allowed_hosts="")
    sign_in = sign_in_as()

    found = await find_server(sign_in, server.url)
    assert await find_server(replace(sign_in, visit=Visit(await read_link(other))), server.url) == found
    with pytest.raises(Unreachable, match="private or local address"):
        await connections.new_client(sign_in, found).send(a.ListAgents())


async def test_publishing_and_withdrawing_renumber_and_leave_the_rest(configure, seed_site, server):
    key = new_space(seed_site, agentServerUrl=server.url, spaceAgents={"b": 7, "a": 3, "junk": "x"})
    sign_in, address = sign_in_as(key), ServerAddress(server.url)

    def listed():
        places = seed_site.document(HmId(key.account_id)).metadata["spaceAgents"]
        return {name: place for name, place in places.items() if place is not None}

    before = seed_site.document(HmId(key.account_id))
    for _ in range(2):
        await publish_agent(sign_in, address, agent("c"))
        assert listed() == {"a": 0, "b": 1, "c": 2}
    await withdraw_agent(sign_in, address, "a")
    assert listed() == {"b": 0, "c": 1}
    assert space_at(key.account_id).value.agent_ids == ("b", "c")

    after = seed_site.document(HmId(key.account_id))
    assert (after.name, after.content, after.genesis) == ("Orchard", before.content, before.genesis)
    ref = seed_site.store.refs[key.account_id, ""][-1]
    assert ref["author"] == sign_in.signer.key.account_id
    assert seed_site.store.data[str(ref["capability"])] == sign_in.signer.capability


async def test_another_server_is_replaced_only_when_that_one_was_named(configure, seed_site, server):
    key = new_space(seed_site, agentServerUrl=closed_url(), spaceAgents={"old": 0})
    sign_in, address = sign_in_as(key), ServerAddress(server.url)
    for replacing in ("", "https://earlier.example"):
        with pytest.raises(OtherServer):
            await publish_agent(sign_in, address, agent("new"), replacing)
    assert (await withdraw_agent(sign_in, address, "old")).agent_ids == ("old",)

    space = await publish_agent(sign_in, address, agent("new"), closed_url())
    assert (space.server_url, space.agent_ids) == (server.url, ("new",))


async def test_what_visitors_could_not_use_is_not_published(configure, seed_site, server):
    sign_in, address = sign_in_as(key := new_space(seed_site)), ServerAddress(server.url)
    with pytest.raises(Refusal, match="Turn on Public read"):
        await publish_agent(sign_in, address, agent("g", public_read=False))
    with pytest.raises(Refusal, match="has no space"):
        await publish_agent(sign_in_as(), address, agent("g"))
    with pytest.raises(Refusal, match="not a public address"):
        await publish_agent(sign_in, ServerAddress(closed_url()), agent("g"))
    assert not seed_site.store.capabilities_for(key.account_id, "")


async def test_published_agents_bring_the_visitors_own_chats_live(server, client, model):
    public, private = await create_agent(client, model), await create_agent(client, model)
    async with server.client() as visitor, server.client() as stranger:
        await share(client, public, visitor, "visitor")
        await create_session(stranger, public)
        first = await create_session(visitor, public)
        feed = ServerFeed(Server(visitor.address, published=("gone", private, public)), visitor, Changes())
        running = asyncio.create_task(feed.run())

        def chats():
            return sorted(each.id for each in views.session_views([feed], 10))

        await until(feed.changes, lambda: feed.is_settled)
        assert (list(feed.agents), chats(), feed.problem) == ([public], [first], "")
        await create_session(stranger, public)
        second = await create_session(visitor, public)
        await until(feed.changes, lambda: second in chats())
        assert chats() == sorted([first, second])
        await client.send(a.SetAgentPublicRead(agent_id=public, public_read=False))
        await until(feed.changes, lambda: not feed.agents)
        assert chats() == []
        running.cancel()


async def test_a_server_that_lists_everyones_chats_shows_only_those_the_visitor_began():
    key = KeyPair.generate()

    class Shared(OldServer):
        def answer(self, action):
            if action["_"] == "GetAgent":
                return {"agent": agent("g").to_wire()}
            if action["_"] == "ListSessions":
                return {"sessions": [SESSION | {"id": each} for each in (key.account_id, "stranger")]}
            first = self.store()["event"]
            first["event"]["meta"] = {"accountId": action["sessionId"]}
            return {"session": SESSION, "events": [first]}

    async with old_server(Shared()) as peer, AgentsClient(peer.url, key) as visitor:
        published = PublishedAgent(visitor, "g", Changes())
        running = asyncio.create_task(published.run())
        await until(published.changes, lambda: published.loaded)
        assert list(published.sessions.sessions) == [key.account_id]
        running.cancel()


async def test_a_guest_has_only_the_server_it_came_for_and_can_only_chat(
    configure, monkeypatch, seed_site, server, client, agent_id
):
    operators = Server(ServerAddress(closed_url()), is_embedded=True)
    monkeypatch.setattr(connections, "site_servers", lambda: [operators])
    link, other_link = [await read_link(new_space(seed_site, agentServerUrl=server.url)) for _ in range(2)]
    framed = Framed("https://blog.example", guest_of=link)
    guest = SignIn("guest", Signer(KeyPair.generate()), visit=Visit(link), framed=framed)
    [only] = await known_servers(guest)
    assert only.url == server.url
    assert await find_server_in_any_tab(replace(guest, visit=Visit()), server.url) == only
    assert [each.url for each in await known_servers(replace(guest, visit=Visit(other_link)))] == [
        operators.url
    ]

    async with connections.new_client(guest, only) as visitor:
        await share(client, agent_id, visitor, "visitor")
        assert await create_session(visitor, agent_id)
        for action in (a.CreateAgent(definition=definition()), a.AcceptAgentInvite(agent_id=agent_id)):
            with pytest.raises(NotForGuests):
                await visitor.send(action)
    with pytest.raises(NotForGuests):
        await add_server(guest, ServerAddress(server.url))
