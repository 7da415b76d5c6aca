"""A server behind a proxy: who is admitted, and what happens past each limit."""

import asyncio
import os
from contextlib import AsyncExitStack

import httpx2
import psutil
import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from seed_agents.cli.connections import LARGEST_HEAD
from seed_agents.protocol import actions as a
from seed_agents.protocol import cbor
from seed_agents.protocol.envelope import MAX_VALUES, Signer, seal
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.frames import EventAppended
from seed_agents.protocol.keyfile import write_key_file
from seed_agents.protocol.keys import KeyPair
from seed_agents.protocol.records import ProviderConfig
from seed_agents.protocol.signing import now_ms
from seed_agents.server.api.http import CBOR, MAX_BODY_BYTES
from seed_agents.server.api.table import HANDLERS, OPEN_TO_THE_UNLISTED
from seed_agents.server.folders import Folders
from seed_agents.server.safety.pruning import FIRINGS_KEPT
from seed_agents.server.settings import ServerSettings
from tests.support.agents_server import (
    AgentsServer,
    create_session,
    definition,
    message,
    provider_for,
    refusal,
    watching,
)
from tests.support.envelopes import post
from tests.support.model_server import scripted_model
from tests.support.sharing import everything_heard, share
from tests.support.tool_calls import attach
from tests.support.triggers import HOURLY, Trigger, creating, scheduled

LISTED = [KeyPair.generate() for _ in range(17)]
UNUSED = iter(LISTED)
MIB = 1 << 20


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    settings = {
        "public_url": "https://agents.example",
        "admit": ", ".join(key.account_id for key in LISTED),
        "allowed_hosts": httpx2.URL(scripted_model().base_url).netloc.decode(),
        "requests_per_second": 12,
        "sockets_per_account": 2,
        "max_sockets": 4,
        "storage_mib": 4,
        "drain_seconds": 0,
    }
    with AgentsServer(tmp_path_factory.mktemp("hosted"), **settings) as running:
        yield running
    assert "Traceback" not in running.command.stderr, running.command.stderr


@pytest.fixture
async def client(server):
    async with server.client(next(UNUSED)) as listed:
        yield listed


@pytest.fixture
async def stranger(server):
    async with server.client() as unlisted:
        yield unlisted


def test_the_defaults_follow_where_it_listens():
    account = LISTED[0].account_id
    assert ServerSettings(admit=f' "hm://{account}" ,Everyone\r\n').admit == (account, "everyone")
    with pytest.raises(ValueError, match="account"):
        ServerSettings(admit="alice")
    local = ServerSettings(allowed_origins="https://Seed.example/")
    assert (local.request_rate, local.storage_bytes, local.sockets_each) == (None, None, None)
    assert local.serves_pages_of("https://seed.example") and not local.serves_pages_of("http://seed.example")
    for hosted in (ServerSettings(host="0.0.0.0"), ServerSettings(public_url="https://agents.example")):
        assert (hosted.request_rate, hosted.storage_bytes, hosted.offers_chatgpt) == (100, 10 << 30, False)


async def test_it_answers_at_its_public_name_and_to_any_page(server):
    async with httpx2.AsyncClient(base_url=server.url, trust_env=False) as http:
        ours = {"Host": "Agents.example", "Origin": "https://other.example"}
        assert (await http.get("/api/health", headers=ours)).is_success
        assert (await http.get("/api/health", headers={"Host": "other.example"})).status_code == 403


async def test_an_unlisted_account_owns_nothing_until_it_is_the_local_one(server, stranger, model):
    assert stranger.account_id in (await stranger.send(a.ListAgents())).not_admitted
    for action in (
        provider_for(model),
        a.CreateAgent(definition=definition()),
        a.SetSecret(name="key", value=b"1"),
        a.CreateProject(name="Orchard"),
    ):
        assert type(action) in HANDLERS.keys() - OPEN_TO_THE_UNLISTED
        refused = await refusal(stranger, action)
        assert (refused.status, refused.code) == (403, "not_admitted")
        assert stranger.account_id in refused.message
    (server.data_dir / "account.hmkey.json").write_text(write_key_file(stranger.signer.key))
    await stranger.send(provider_for(model))
    assert (await stranger.send(a.ListAgents())).not_admitted is None


@pytest.mark.parametrize("role", ["writer", "visitor"])
async def test_an_unlisted_account_uses_what_is_shared(server, client, agent_id, stranger, role):
    await share(client, agent_id, stranger, role)
    async with server.client(Signer.delegated(stranger.signer.key)) as signed_in:
        chat = await create_session(signed_in, agent_id, title="Visit")
        await attach(signed_in, chat, "a.txt", b"Pears")
        async with watching(signed_in, f"sessions/{chat}") as watch:
            await signed_in.send(message(chat, "Hello"))
            await watch.until(lambda frame: isinstance(frame, EventAppended) and frame.event.seq == 2)
        await signed_in.send(a.RevokeSigner(signer_id=signed_in.signer.key.account_id))


async def test_a_full_account_is_refused_until_it_makes_room(client, agent_id, session_id):
    def saving(path, size):
        return a.WriteAgentMemoryFile(agent_id=agent_id, path=path, content=bytes(size))

    await client.send(saving("a.bin", MIB))
    await attach(client, session_id, "b.bin", bytes(MIB))
    upload = a.BeginFileUpload(target=a.MemoryTarget(agent_id=agent_id, path="c.bin"), size=2 * MIB - 70_000)
    begun = await client.send(upload)
    await client.send(message(session_id, "x" * 20_000))
    for action in (upload, saving("d.bin", 40_000), message(session_id, "x" * 40_000)):
        refused = await refusal(client, action)
        assert refused.status == 507 and "4 MiB" in refused.message
    await client.send(a.AbortFileUpload(upload_id=begun.upload_id))
    await client.send(saving("d.bin", MIB))
    assert (await refusal(client, a.ForkSession(session_id=session_id, seq=1))).status == 507


async def test_each_file_of_a_batch_takes_room(client, agent_id):
    await client.send(a.WriteAgentMemoryFile(agent_id=agent_id, path="a.bin", content=bytes(7 * MIB // 2)))
    empty = [a.NewFile(path=str(number), content=b"") for number in range(a.BATCH_FILES)]
    assert (await refusal(client, a.WriteAgentMemoryFiles(agent_id=agent_id, files=empty))).status == 507
    await client.send(a.WriteAgentMemoryFiles(agent_id=agent_id, files=empty[:100]))
    assert len((await client.send(a.ListAgentMemory(agent_id=agent_id))).entries) == 101


async def test_a_full_accounts_triggers_wait_until_it_makes_room(server, client, agent_id):
    hook = await Trigger.create(client, agent_id, continuation={"kind": "wake", "signal": "go"})
    await client.send(a.WriteAgentMemoryFile(agent_id=agent_id, path="a.bin", content=bytes(4 * MIB - 9000)))
    while (answer := await hook.post({})).status_code == 202:
        # As code in the sandbox would, behind the server's back.
        Folders(server.data_dir / "server").memory(agent_id).joinpath("b.bin").write_bytes(bytes(MIB))
    assert answer.status_code == 507 and "4 MiB" in answer.text
    await client.send(a.DeleteAgentMemoryFile(agent_id=agent_id, path="a.bin"))
    await create_session(client, agent_id)
    assert (await hook.post({})).status_code == 202


async def test_a_stalled_upload_gives_way_to_a_new_one(server, client, agent_id):
    upload = a.BeginFileUpload(target=a.MemoryTarget(agent_id=agent_id, path="c.bin"), size=1)
    stalled, *_ = [(await client.send(upload)).upload_id for _ in range(8)]
    assert (await refusal(client, upload)).status == 429
    server.sql(f"UPDATE upload SET updated_at = updated_at - 200000 WHERE id = '{stalled}'")
    await client.send(upload)
    assert not Folders(server.data_dir / "server").upload(stalled).exists()
    assert (await refusal(client, upload)).status == 429


async def test_files_being_sent_are_limited_until_their_readers_leave(server, client, agent_id):
    await client.send(a.WriteAgentMemoryFile(agent_id=agent_id, path="a.bin", content=b""))
    os.truncate(Folders(server.data_dir / "server").memory(agent_id) / "a.bin", 90 * MIB)
    whole = a.ReadAgentMemoryFile(agent_id=agent_id, path="a.bin")
    request = {"content": seal(whole.to_wire(), client.signer), "headers": {"Content-Type": CBOR}}
    async with httpx2.AsyncClient(base_url=server.url, trust_env=False) as http, AsyncExitStack() as unread:
        asked = [
            await unread.enter_async_context(http.stream("POST", "/api/message", **request)) for _ in "abc"
        ]
        assert [each.status_code for each in asked] == [200, 200, 429]
        part = a.ReadAgentMemoryFile(agent_id=agent_id, path="a.bin", length=MIB + 1)
        assert (await client.send(part)).file.data == bytes(MIB + 1)
        assert len(await asked[0].aread()) > 90 * MIB
        async with http.stream("POST", "/api/message", **request) as after:
            assert after.status_code == 200


async def test_headers_without_end_are_refused(server):
    reader, writer = await asyncio.open_connection("127.0.0.1", httpx2.URL(server.url).port)
    writer.write(b"GET /api/health HTTP/1.1\r\nCookie: ".ljust(LARGEST_HEAD + 1, b"x"))
    assert (await reader.read()).startswith(b"HTTP/1.1 431")
    writer.close()


async def test_a_trigger_is_skipped_once_its_owner_has_left_the_list(server, client, agent_id):
    hourly = await Trigger.create(client, agent_id, scheduled(**HOURLY))
    server.sql(f"UPDATE trigger SET account = 'gone', next_fire_at = 1 WHERE id = '{hourly.id}'")
    await Trigger.create(client, agent_id, scheduled(**HOURLY))  # Wakes the timers.
    while not (skipped := server.sql("SELECT last_error FROM trigger WHERE account = 'gone'")[0][0]):
        await asyncio.sleep(0.02)
    assert "no longer admitted" in skipped
    assert server.sql(f"SELECT id FROM firing WHERE trigger_id = '{hourly.id}'") == []


async def test_counts_are_limited(client, model):
    provider = ProviderConfig(type="custom", base_url=model.base_url)
    for number in range(200):
        await client.send(a.SetModelProvider(name=f"p{number}", provider=provider))
    refused = await refusal(client, a.SetModelProvider(name="more", provider=provider))
    assert (refused.status, "200 model providers" in refused.message) == (507, True)


async def test_one_accounts_flood_is_refused_and_leaves_others_alone(server, client, stranger):
    with pytest.raises(Refusal, match="Try again in 1 second") as caught:
        for _ in range(10_000):
            await stranger.send(a.ListAgentInvites())
    assert caught.value.status == 429
    await client.send(a.ListAgentInvites())


async def test_sockets_are_limited_for_an_account_and_in_all(client):
    key = f"account/{client.account_id}"
    async with AsyncExitStack() as held:
        for _ in range(2):
            await held.enter_async_context(everything_heard(client, key))
        bare = [
            await held.enter_async_context(connect(client.address.socket_url, proxy=None)) for _ in range(3)
        ]
        await bare[0].recv()
        await bare[0].send(seal({"_": "Subscribe", "key": key}, client.signer))
        assert "at most 2 sockets" in await bare[0].recv()
        with pytest.raises(ConnectionClosed, match="1013"):
            await bare[2].recv()


async def test_many_large_bodies_at_once_are_refused_within_a_memory_cap(server, client):
    def list_of(count, item):
        return b"\x9a" + count.to_bytes(4) + item * count

    async def without_a_length(size):
        for _ in range(size // MIB):
            yield bytes(MIB)

    bodies = {
        b"\x81" * 100_000 + b"\x00": {400},
        b"\x9b" + (2**40).to_bytes(8): {400},
        b"\x5b" + (2**40).to_bytes(8): {400},
        bytes(MAX_BODY_BYTES + 1): {413},
        list_of(8 * MIB, b"\xa0"): {413, 429},
        list_of(MAX_VALUES - 1, b"\xa0"): {401, 429},
    }
    sent = [(body, allowed) for body, allowed in bodies.items() for _ in range(2)]
    sent += [(without_a_length(10 * MIB), {413, 429})]
    sent += [(cbor.encode(bytes(8 * MIB)), {401, 429})] * 60
    process = psutil.Process(server.command.process.pid)
    before = peak = process.memory_info().rss
    answers = asyncio.gather(*(post(server, body) for body, _ in sent))
    while not answers.done():
        await client.health()
        peak = max(peak, process.memory_info().rss)
        await asyncio.wait([answers], timeout=0.02)
    for answer, (_, allowed) in zip(answers.result(), sent, strict=True):
        assert answer.status in allowed, answer.body
        assert ("retry-after" in answer.headers) == (answer.status == 429)
    assert peak - before < 320 * MIB
    assert (await post(server, cbor.encode(bytes(8 * MIB)))).status == 401


async def test_a_restart_keeps_what_still_matters_and_prunes_the_rest(server, client, agent_id):
    old, recent = (seal({"_": "CreateSession", "agentId": agent_id}, client.signer) for _ in range(2))
    revoked, idle = (Signer.delegated(client.signer.key) for _ in range(2))
    await post(server, old)
    await post(server, seal({"_": "ListAgents"}, idle))
    await client.send(a.RevokeSigner(signer_id=revoked.key.account_id))
    await client.send(a.CreateSession(agent_id=agent_id, client_request_id="one"))
    assistant = a.CreateAgent(definition=definition(), client_request_id=a.ASSISTANT_REQUEST_ID)
    await client.send(a.DeleteAgent(agent_id=(await client.send(assistant)).agent_id))
    trigger_id = (await client.send(creating(agent_id))).trigger.id
    aged = ("usedenvelope", "receipt", "delegation")
    for table in aged:
        server.sql(f"UPDATE {table} SET created_at = 1")
    blank = "'\\xa0'" if server.database_url else "x'a0'"
    rows = (f"('{n}', '{trigger_id}', '{n}', '', 'done', {n}, {blank})" for n in range(FIRINGS_KEPT + 600))
    columns = "id, trigger_id, activity_key, activity_summary, status, created_at, activity"
    server.sql(f"INSERT INTO firing ({columns}) VALUES {', '.join(rows)}")
    began = now_ms()
    await post(server, recent)

    server.kill()
    server.start()
    while server.sql("SELECT min(created_at) FROM firing") != [(600,)]:
        await asyncio.sleep(0.02)
    assert server.sql(f"SELECT count(*) FROM usedenvelope WHERE created_at < {began}") == [(0,)]
    assert server.sql(f"SELECT key FROM receipt WHERE created_at < {began}") == [(a.ASSISTANT_REQUEST_ID,)]
    await client.send(assistant)
    assert [each.id for each in (await client.send(a.ListAgents())).agents] == [agent_id]
    assert server.sql("SELECT count(*) FROM delegation WHERE revoked_at IS NULL") == [(0,)]
    assert (await post(server, recent)).status == 409
    assert (await post(server, seal({"_": "ListAgents"}, revoked))).status == 401
    assert (await post(server, seal({"_": "ListAgents"}, idle))).status == 200
