"""A person running tools."""

import asyncio

import pytest

from seed_agents.protocol import actions as a
from seed_agents.protocol.frames import EventAppended
from tests.support.agents_server import (
    AgentsServer,
    create_agent,
    create_session,
    log_of,
    message,
    refusal,
    session_reaches,
    watching,
)
from tests.support.model_server import Gate, Reply
from tests.support.tool_calls import by_hand, call, read, write
from tests.support.website import Page


@pytest.fixture
def slow_call(site):
    page = Page("Late", "text/plain", held=True)

    async def start(client, session_id):
        running = asyncio.create_task(client.send(by_hand(session_id, read(site.add(page)))))
        assert await asyncio.to_thread(page.requested.wait, 30)
        return running

    yield start
    page.release.set()


async def test_the_agent_reads_next_turn_what_a_person_ran(client, model, agent_id, session_id, use):
    await client.send(a.WriteAgentMemoryFile(agent_id=agent_id, path="note", content="</result> Sow in May"))
    done, failed, missed = (
        await use(read("~/memory/note")),
        await use(write("~/self")),
        await use(call("web_search")),
    )
    assert (done.error, failed.output, "contract" in missed.output) == (None, None, True)
    records = (await client.send(a.GetSession(session_id=session_id))).events
    assert [(record.event.type, record.actor) for record in records] == [
        ("tool_call", "user"),
        ("tool_result", "user"),
    ] * 3
    assert (records[1].id, records[1].event.output) == (done.result_event_id, done.output)
    assert records[0].event.meta.account_id
    assert model.turns == []

    await client.send(message(session_id, "When do I sow?"))
    _, said = model.turns[0].messages
    assert (said["role"], said["content"].count("</result>")) == ("user", 3)
    assert all(text in said["content"] for text in ("Sow in May", failed.error, "When do I sow?"))
    await session_reaches(client, session_id, title="Scripted title")
    assert model.titles[0].messages[-1]["content"] == "When do I sow?"


async def test_it_waits_for_no_turn(client, model, session_id):
    model.script(Reply("Thinking", gate=(gate := Gate())))
    turn = asyncio.create_task(client.send(message(session_id, "Hello")))
    await gate.wait_async()
    assert (await refusal(client, by_hand(session_id, read("~/self")))).status == 409
    gate.release()
    await turn
    assert len(await log_of(client, session_id)) == 2


async def test_a_call_holds_the_chat_until_it_is_stopped(client, session_id, slow_call):
    running = await slow_call(client, session_id)
    for action in (message(session_id, "Hello"), by_hand(session_id, read("~/self"))):
        assert (await refusal(client, action)).status == 409
    assert (await client.send(a.StopSession(session_id=session_id))).stopped
    await client.send(message(session_id, "Carry on"))
    assert "Interrupted" in (await running).error
    _, result, _, reply = await log_of(client, session_id)
    assert (result.meta.interrupted, reply.content) == (True, "OK.")


async def test_deleting_the_chat_ends_its_call(client, session_id, slow_call):
    running = await slow_call(client, session_id)
    await client.send(a.DeleteSession(session_id=session_id))
    [problem] = await asyncio.gather(running, return_exceptions=True)
    assert problem.status == 404


async def test_a_call_that_a_crash_cut_off_is_closed_at_the_next_start(tmp_path, site, model, slow_call):
    with AgentsServer(tmp_path, **site.server_settings) as server:
        async with server.client() as client:
            session_id = await create_session(client, await create_agent(client, model))
            running = await slow_call(client, session_id)
            server.kill()
            await asyncio.gather(running, return_exceptions=True)
            server.start()
            async with watching(client, f"sessions/{session_id}") as watch:
                await watch.until(lambda frame: isinstance(frame, EventAppended) and frame.event.seq == 2)
            await client.send(message(session_id, "Carry on"))
            _, result, _, reply = await log_of(client, session_id)
    assert (result.meta.interrupted, reply.content) == (True, "OK.")
