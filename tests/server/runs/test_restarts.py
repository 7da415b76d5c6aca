"""Turns that the server's process does not live to finish."""

import asyncio

import pytest

from seed_agents.protocol import actions as a
from seed_agents.protocol.envelope import Signer
from seed_agents.protocol.frames import EventAppended
from seed_agents.protocol.keys import KeyPair
from tests.support.agents_server import AgentsServer, log_of, message, session_reaches, watching
from tests.support.model_server import Gate, Reply, ToolCall

SAVE = ToolCall("write", {"address": "~/memory/beds.md", "content": "Kale"})


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with AgentsServer(tmp_path_factory.mktemp("restarts")) as running:
        yield running


@pytest.fixture
async def client(server):
    async with server.client(Signer.delegated(KeyPair.generate())) as delegated:
        yield delegated


async def interrupt(client, action, gate, end_process):
    """Sends `action`, and ends the server while its reply waits at `gate`."""
    turn = asyncio.create_task(client.send(action))
    await gate.wait_async()
    await client.send(message(action.session_id, "Q2"))
    await asyncio.to_thread(end_process)
    await asyncio.gather(turn, return_exceptions=True)


@pytest.mark.parametrize("ending", ["kill", "stop"])
async def test_a_turn_and_its_queue_finish_after_a_restart(server, client, model, session_id, ending):
    gate = Gate(after="Half")
    model.script(Reply("Saving", [SAVE], reasoning="Plan."), Reply("Half lost", gate=gate), "A1", "A2")
    first = message(session_id, "Q1", client_message_id="m1")
    async with watching(client, f"sessions/{session_id}") as watch:
        await interrupt(client, first, gate, getattr(server, ending))
        assert "Traceback" not in server.command.stderr, server.command.stderr
        await asyncio.to_thread(server.start)
        resent = await client.send(first)
        await watch.until(lambda frame: isinstance(frame, EventAppended) and frame.event.seq == 7)

    records = [frame.event for frame in watch.seen if isinstance(frame, EventAppended)]
    assert records == (await client.send(a.GetSession(session_id=session_id))).events
    summary = [getattr(record.event, "content", record.event.type) for record in records]
    assert summary == ["Q1", "Saving", "tool_call", "tool_result", "Q2", "A1", "A2"]
    assert resent.assistant_event_id == records[5].id
    assert model.turns[2].messages == model.turns[1].messages
    assert model.objections == []


async def test_a_kill_among_tool_calls_leaves_each_with_one_result(server, client, model, session_id):
    model.script(Reply(calls=[SAVE] * 150, chunk=100), "Saved.")
    async with watching(client, f"sessions/{session_id}") as watch:
        turn = asyncio.create_task(client.send(message(session_id, "Save")))
        await watch.until(lambda frame: isinstance(frame, EventAppended) and frame.event.seq == 155)
        server.kill()
    await asyncio.gather(turn, asyncio.to_thread(server.start), return_exceptions=True)
    await session_reaches(client, session_id, status="idle")

    log = await log_of(client, session_id)
    assert [result.tool_call_id for result in log[151:-1]] == [call.id for call in log[1:151]]
    assert (log[-1].content, model.objections) == ("Saved.", [])


async def test_only_a_turn_of_several_steps_needs_the_engine(server, client, model, session_id):
    def workflows():
        return server.sql("SELECT count(*) FROM workflow_status", engine=True)[0][0]

    before = workflows()
    model.script("A1", Reply(calls=[SAVE]), "A2")
    await client.send(message(session_id, "Q1"))
    assert workflows() == before
    await client.send(message(session_id, "Q2"))
    assert workflows() == before + 1


async def test_a_run_that_the_engine_never_heard_of_is_started(server, client, model, session_id):
    gate = Gate()
    model.script(Reply("Lost", gate=gate), "A1", "A2")
    await interrupt(client, message(session_id, "Q1"), gate, server.kill)
    await asyncio.to_thread(server.start)
    await session_reaches(client, session_id, status="idle")
    assert [event.content for event in await log_of(client, session_id)] == ["Q1", "Q2", "A1", "A2"]


async def test_a_run_that_the_engine_gave_up_on_fails_and_frees_the_queue(server, client, model, session_id):
    gate = Gate()
    model.script(Reply(calls=[SAVE]), Reply("Lost", gate=gate), "A2")
    await interrupt(client, message(session_id, "Q1"), gate, server.kill)
    assert server.sql(
        "UPDATE workflow_status SET status = 'MAX_RECOVERY_ATTEMPTS_EXCEEDED' WHERE status = 'PENDING'",
        engine=True,
    )
    await asyncio.to_thread(server.start)
    await session_reaches(client, session_id, status="idle")
    *_, error, answer = await log_of(client, session_id)
    assert (error.type, answer.content) == ("error", "A2")
