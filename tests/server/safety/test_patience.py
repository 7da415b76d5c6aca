"""Limits that are too long or too many to reach in a test, on a server that has them lowered."""

import asyncio
import os
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import psutil
import pytest

from seed_agents import room
from seed_agents.cli import connections
from seed_agents.protocol import actions as a
from seed_agents.protocol.envelope import Signer, seal
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.keys import KeyPair
from seed_agents.server.api import http
from seed_agents.server.api.http import CBOR
from seed_agents.server.folders import Folders
from seed_agents.server.runs import engine
from seed_agents.server.safety.rates import STRANGERS_KEYS_AN_HOUR
from tests.support.agents_server import AgentsServer, message
from tests.support.model_server import Gate, Reply
from tests.support.tool_calls import read

CONNECTIONS = 12
OWNER = KeyPair.generate()
HEALTH = b"GET /api/health HTTP/1.1\r\nHost: localhost\r\n\r\n"


def lower_the_limits():
    connections.MOST_CONNECTIONS = CONNECTIONS
    connections.HEAD_SECONDS = connections.UNREAD_SECONDS = 2
    http.BODY_SECONDS, room.PIECE_SECONDS = 1.5, 0.3
    engine.FORGET_AFTER_SECONDS = 0.2


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with AgentsServer(
        tmp_path_factory.mktemp("impatient"), lower_the_limits, admit=OWNER.account_id
    ) as running:
        yield running
    assert "Traceback" not in running.command.stderr, running.command.stderr


@pytest.fixture
async def client(server):
    async with server.client(OWNER) as listed:
        yield listed


@asynccontextmanager
async def sending(server, data):
    reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
    try:
        writer.write(data)
        async with asyncio.timeout(30):
            yield reader
    finally:
        writer.close()


def posting(body, length):
    headers = f"Host: localhost\r\nContent-Type: {CBOR}\r\nContent-Length: {length}"
    return f"POST /api/message HTTP/1.1\r\n{headers}\r\n\r\n".encode() + body


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.05)


async def test_connections_past_the_limit_are_refused_until_others_end(server):
    async with AsyncExitStack() as held:
        for _ in range(CONNECTIONS):
            reader = await held.enter_async_context(sending(server, HEALTH))
            assert b" 200 " in await reader.readline()
        async with sending(server, b"") as reader:
            assert b" 503 " in await reader.readline()
    async with asyncio.timeout(30):
        while True:
            with suppress(ConnectionResetError):
                async with sending(server, HEALTH) as reader:
                    if b" 200 " in await reader.readline():
                        break


async def test_those_who_stall_are_let_go(server, client, agent_id):
    size = 32 << 20
    await client.send(a.WriteAgentMemoryFile(agent_id=agent_id, path="a.bin", content=b""))
    os.truncate(Folders(server.data_dir / "server").memory(agent_id) / "a.bin", size)
    read = seal(a.ReadAgentMemoryFile(agent_id=agent_id, path="a.bin").to_wire(), client.signer)
    process = psutil.Process(server.command.process.pid)

    def is_connected(reader):
        own = reader._transport.get_extra_info("sockname")
        return any(each.raddr == own for each in process.net_connections())

    async with (
        sending(server, posting(read, len(read))) as late,
        sending(server, posting(read, len(read))) as never,
        sending(server, b"") as silent,
        sending(server, HEALTH[:-2]) as half_a_head,
    ):
        assert b" 200 " in await late.readline()
        assert b" 200 " in await never.readline()
        async with sending(server, HEALTH) as healthy:
            await healthy.readline()
            async with sending(server, posting(b"\xa0", 100)) as half_a_body:
                assert b" 408 " in await half_a_body.readline()
            with suppress(ConnectionResetError):
                assert len(await late.read()) < size
            await until(lambda: not any(map(is_connected, (never, silent, half_a_head))))
            assert is_connected(healthy)


async def test_the_engine_forgets_workflows_that_have_ended(server, client, session_id, model):
    def workflows():
        return server.sql("SELECT status FROM workflow_status", engine=True)

    looking = Reply(calls=[read("~/self")])
    model.script(looking, "Done.", looking, Reply("Done too.", gate=(gate := Gate())))
    await client.send(message(session_id, "First"))
    turn = asyncio.create_task(client.send(message(session_id, "Second")))
    await gate.wait_async()
    await until(lambda: workflows() == [("PENDING",)])
    gate.release()
    await turn
    await until(lambda: not workflows())
    assert server.sql("SELECT count(*) FROM operation_outputs", engine=True) == [(0,)]
    runs = (await client.send(a.ListRuns(session_id=session_id))).runs
    assert [run.status for run in runs] == ["succeeded"] * 2


async def test_strangers_together_can_record_only_so_many_keys(server, client):
    def revoking():
        return a.RevokeSigner(signer_id=KeyPair.generate().account_id)

    async with server.client() as first, server.client(Signer.delegated(KeyPair.generate())) as second:
        await first.send(known := revoking())
        for _ in range(STRANGERS_KEYS_AN_HOUR - 1):
            await first.send(revoking())
        # The allowance refills meanwhile, by one every 18 s.
        with pytest.raises(Refusal, match="too many visitors' keys") as caught:
            for _ in range(10):
                await first.send(revoking())
        assert caught.value.status == 429
        with pytest.raises(Refusal, match="too many visitors' keys"):
            for _ in range(2):
                await second.send(revoking())
        await first.send(known)
    await client.send(revoking())
