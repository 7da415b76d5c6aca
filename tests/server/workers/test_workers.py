"""Two server processes as one service."""

import asyncio
import signal
from contextlib import aclosing

import pytest

from seed_agents.client.watcher import Disconnected
from seed_agents.protocol import actions as a
from seed_agents.protocol.envelope import seal
from seed_agents.protocol.frames import EventAppended, PartialAppended
from seed_agents.server.runs.timers import OUTAGE_PAUSE_SECONDS
from tests.support.agents_server import (
    AgentsServer,
    create_agent,
    create_session,
    log_of,
    message,
    session_reaches,
    watching,
)
from tests.support.envelopes import assert_revoking_cuts_off, post
from tests.support.model_server import Gate, Reply
from tests.support.product import ForkedCommand, free_ports
from tests.support.sharing import everything_heard, share
from tests.support.tool_calls import by_hand, read
from tests.support.triggers import Trigger, scheduled
from tests.support.website import Page


def streamed(watch):
    return "".join(frame.patch.text_delta or "" for frame in watch.seen if isinstance(frame, PartialAppended))


def appended(seq):
    return lambda frame: isinstance(frame, EventAppended) and frame.event.seq == seq


async def contents(client, session_id):
    return [event.content for event in await log_of(client, session_id) if not event.type.startswith("tool_")]


async def held_turn(client, model, session_id, *later, in_a_workflow=False):
    """A turn whose reply has got as far as "Half"."""
    earlier = [Reply(calls=[read("~/self")])] if in_a_workflow else []
    gate = Gate(after="Half")
    model.script(*earlier, Reply("Half and the rest", gate=gate), *later)
    turn = asyncio.create_task(client.send(message(session_id, "Q1")))
    await gate.wait_async()
    return turn, gate


async def fire_a_schedule(server, client, agent_id):
    hourly = scheduled(kind="interval", every=1, unit="hours")
    due = await Trigger.create(client, agent_id, hourly)
    server.sql(f"UPDATE trigger SET next_fire_at = next_fire_at - 3600000 WHERE id = '{due.id}'")
    # Saving another makes the leader look at the times again.
    await Trigger.create(client, agent_id, hourly)
    [session] = (await due.fired("created")).sessions
    await session_reaches(client, session.id, status="idle")


async def test_an_envelope_sent_to_both_workers_acts_once(workers, client, agent_id):
    envelope = seal({"_": "CreateSession", "agentId": agent_id}, client.signer)
    answers = await asyncio.gather(*(post(worker, envelope) for worker in workers * 3))
    assert sorted(answer.status for answer in answers) == [200] + [409] * 5
    assert (await client.send(a.GetAgent(agent_id=agent_id))).session_count == 1


async def test_a_key_revoked_in_one_worker_is_cut_off_in_the_other(workers, client):
    await assert_revoking_cuts_off(client, workers[1])


async def test_a_reply_streams_to_a_late_viewer_on_another_worker(client, other, model, session_id):
    long = "Long " * 10_000
    turn, gate = await held_turn(client, model, session_id, Reply(long, chunk=20_000))
    async with watching(other, f"sessions/{session_id}") as watch:
        await watch.until(lambda _: streamed(watch) == "Half")
        await other.send(message(session_id, "Q2"))
        gate.release()
        await watch.until(appended(4))
    await turn
    assert streamed(watch) == "Half and the rest" + long
    assert await contents(other, session_id) == ["Q1", "Q2", "Half and the rest", long]


async def test_messages_sent_to_both_workers_are_heard_in_order(client, other, model, session_id):
    key = f"sessions/{session_id}"
    async with everything_heard(client, key) as here, everything_heard(other, key) as there:
        senders = [client, other] * 6
        await asyncio.gather(*(each.send(message(session_id, f"Q{n}")) for n, each in enumerate(senders)))
        await session_reaches(client, session_id, status="idle")
        for heard in (here, there):
            frames = await heard.so_far()
            assert [frame["event"]["seq"] for frame in frames if frame["_"] == "append"] == [*range(1, 25)]
    assert (len(model.turns), model.objections) == (12, [])


async def test_stop_on_another_worker_keeps_what_was_streamed(client, other, model, session_id):
    turn, _ = await held_turn(client, model, session_id)
    async with watching(other, f"sessions/{session_id}") as watch:
        await watch.until(lambda _: streamed(watch) == "Half")
    assert (await other.send(a.StopSession(session_id=session_id))).stopped
    await turn
    assert await contents(client, session_id) == ["Q1", "Half"]


async def test_another_worker_stops_a_tool_that_a_person_ran(client, other, session_id, site):
    page = Page("Late", "text/plain", held=True)
    running = asyncio.create_task(client.send(by_hand(session_id, read(site.add(page)))))
    assert await asyncio.to_thread(page.requested.wait, 30)
    assert (await other.send(a.StopSession(session_id=session_id))).stopped
    assert "Interrupted" in (await log_of(other, session_id))[-1].error
    assert "Interrupted" in (await running).error
    page.release.set()


async def test_losing_access_cuts_a_socket_on_another_worker(workers, client, agent_id, session_id):
    async with workers[1].client() as reader:
        await share(client, agent_id, reader, "reader")
        async with everything_heard(reader, f"sessions/{session_id}") as heard:
            await client.send(a.RemoveAgentCollaborator(agent_id=agent_id, account_id=reader.account_id))
            await client.send(message(session_id, "Private"))
            assert [frame.get("code") for frame in await heard.so_far()] == ["access_lost"]


async def test_a_schedule_made_on_either_worker_fires_once(server, client, other, model, agent_id):
    for maker in (client, other):
        await fire_a_schedule(server, maker, agent_id)
    assert len(model.turns) == 2


async def test_a_nul_in_a_title_or_an_id_is_no_fault(client, agent_id):
    session_id = await create_session(client, agent_id, title="Bed\0s")
    assert (await client.send(a.GetSession(session_id=session_id))).session.title == "Bed\ufffds"


def test_a_worker_with_another_data_folder_is_refused(server, tmp_path):
    options = ["--port", *free_ports(1), "--data-dir", tmp_path, "--database-url", server.database_url]
    with ForkedCommand("server", *options) as stranger:
        assert "another data folder" in stranger.refusal()


async def test_a_dead_workers_work_is_taken_over(server, client, other, model, agent_id, session_id, site):
    page, by_hand_id = Page("Late", "text/plain", held=True), await create_session(client, agent_id)
    call = asyncio.create_task(client.send(by_hand(by_hand_id, read(site.add(page)))))
    assert await asyncio.to_thread(page.requested.wait, 30)
    turn, _ = await held_turn(client, model, session_id, "A1", "A2")
    await other.send(message(session_id, "Q2"))
    server.kill()
    await session_reaches(other, session_id, status="idle")
    assert await contents(other, session_id) == ["Q1", "Q2", "A1", "A2"]
    assert "Interrupted" in (await log_of(other, by_hand_id))[-1].error

    await fire_a_schedule(server, other, agent_id)
    page.release.set()
    await asyncio.gather(turn, call, asyncio.to_thread(server.start), return_exceptions=True)


@pytest.mark.parametrize("in_a_workflow", [False, True])
async def test_a_worker_that_was_taken_for_dead_cannot_write_for_its_run(
    server, client, other, model, session_id, in_a_workflow
):
    second = Gate()
    turn, first = await held_turn(
        client, model, session_id, Reply("A1", gate=second), in_a_workflow=in_a_workflow
    )
    [(worker,)] = server.sql(f"SELECT worker FROM run WHERE session_id = '{session_id}'")
    server.command.process.send_signal(signal.SIGSTOP)
    try:
        # What Postgres does to a worker after its silence.
        assert server.sql(f"SELECT pg_terminate_backend(pid) FROM pg_locks WHERE objid = {worker}")
        await second.wait_async()
    finally:
        server.command.process.send_signal(signal.SIGCONT)
    first.release()
    await client.send(a.GetSession(session_id=session_id))
    second.release()
    await turn
    assert await contents(other, session_id) == ["Q1", "A1"]


async def test_workers_outlast_a_restart_of_postgres(postgres, client, other, model, session_id):
    async with watching(other, f"sessions/{session_id}") as watch:
        turn, gate = await held_turn(client, model, session_id, "Again")
        await asyncio.to_thread(postgres.stop, "immediate")
        gate.release()
        await asyncio.to_thread(postgres.start)
        await watch.until(appended(2))
        await asyncio.gather(turn, return_exceptions=True)
        await other.send(message(session_id, "Q2"))
        await watch.until(appended(4))
    question, answer, *rest = await contents(client, session_id)
    assert (question, rest[0], len(rest)) == ("Q1", "Q2", 2)
    assert answer in ("Half and the rest", "Again")


async def test_a_watcher_and_a_shutdown_get_through_an_outage(postgres, tmp_path, model):
    with AgentsServer(tmp_path, database_url=postgres.new_database()) as alone:
        async with alone.client() as client:
            session_id = await create_session(client, await create_agent(client, model))
            turn, gate = await held_turn(client, model, session_id)
            await asyncio.to_thread(postgres.stop, "immediate")
            try:
                gate.release()
                async with aclosing(client.watch(f"sessions/{session_id}")) as frames:
                    assert isinstance(await anext(frames), Disconnected)
                while "will go on when" not in alone.command.stderr:
                    await asyncio.sleep(0.05)
                await asyncio.sleep(OUTAGE_PAUSE_SECONDS)
                await asyncio.to_thread(alone.command.stop)
            finally:
                await asyncio.to_thread(postgres.start)
            await asyncio.gather(turn, return_exceptions=True)


async def test_a_run_outlives_a_workflow_that_an_outage_broke(postgres, tmp_path, model):
    with AgentsServer(tmp_path, database_url=postgres.new_database()) as alone:
        async with alone.client() as client:
            session_id = await create_session(client, await create_agent(client, model))
            turn, _ = await held_turn(client, model, session_id, "Again", in_a_workflow=True)
            alone.kill()
            await asyncio.gather(turn, return_exceptions=True)
            assert alone.sql("UPDATE workflow_status SET status = 'ERROR'")
            await asyncio.to_thread(alone.start)
            await session_reaches(client, session_id, status="idle")
            assert await contents(client, session_id) == ["Q1", "Again"]


async def test_a_run_that_comes_back_to_its_busy_worker_is_answered_once(postgres, tmp_path, model):
    with AgentsServer(tmp_path, database_url=postgres.new_database()) as alone:
        async with alone.client() as client:
            session_id = await create_session(client, await create_agent(client, model))
            turn, gate = await held_turn(client, model, session_id, "Twice", in_a_workflow=True)
            # As if it had been taken over while out of touch, by a worker that then died.
            alone.sql("UPDATE workflow_status SET executor_id = '1'; UPDATE run SET worker = '1'")
            handed_back = (
                "SELECT 1 FROM workflow_status WHERE executor_id != '1' AND status = 'PENDING' "
                "AND recovery_attempts > 1"
            )
            while not alone.sql(handed_back):
                await asyncio.sleep(0.05)
            await create_session(client, await create_agent(client, model))
            gate.release()
            await turn
            assert await contents(client, session_id) == ["Q1", "Half and the rest"]
            assert len(model.turns) == 2
