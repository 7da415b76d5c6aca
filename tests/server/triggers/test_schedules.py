from contextlib import closing
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from seed_agents.database import sqlite_url
from seed_agents.protocol import actions as a
from seed_agents.protocol import cbor
from seed_agents.protocol.signing import now_ms
from seed_agents.server.live.hub import Hub
from seed_agents.server.runs.timers import Timers
from seed_agents.server.store import agents, database, firings, sessions, triggers
from seed_agents.server.triggers import editing, threads
from seed_agents.server.triggers.schedules import fire_those_due
from tests.support.agents_server import AgentsServer, create_agent, refusal, session_reaches
from tests.support.model_server import Gate, Reply
from tests.support.processes import appears
from tests.support.running_code import execute
from tests.support.triggers import HOURLY, Trigger, creating, scheduled, weekly

HOUR = 3_600_000


@pytest.fixture
async def stepped(tmp_path, monkeypatch):
    """The real store, on a clock that the test sets."""
    with closing(database.Database(sqlite_url(tmp_path / "agents.db"), Hub())) as db:

        def set_clock(instant):
            monkeypatch.setattr(database, "now_ms", lambda: instant)

        async def create(schedule):
            values = {"definition": cbor.encode({}), "prompt": "", "model_choice": {}}
            agent = await db.write(agents.create, "owner", **values)
            columns = await editing.columns_of(creating(agent.id, scheduled(**schedule)).trigger)
            server = SimpleNamespace(schedules=Timers(db, triggers.soonest, fire_those_due))
            return await db.write(editing.create, server, agent, columns, by_owner=True)

        yield SimpleNamespace(db=db, set_clock=set_clock, create=create)


@pytest.mark.parametrize(
    ("clock", "first_day", "expected"),
    [
        ("08:15", "2027-03-27", ["27 07:15", "28 06:15"]),
        ("02:30", "2027-10-30", ["30 00:30", "31 00:30"]),
        ("02:30", "2027-03-27", ["27 01:30", "28 01:30"]),
    ],
)
async def test_stepping_the_clock_over_a_change_in_berlin(stepped, clock, first_day, expected):
    start = int(datetime.fromisoformat(f"{first_day}T00:00Z").timestamp()) * 1000
    stepped.set_clock(start)
    trigger = await stepped.create(weekly(clock))
    for now in range(start, start + 48 * HOUR, HOUR // 4):
        stepped.set_clock(now)
        await stepped.db.write(fire_those_due)
    fired = reversed(await stepped.db.read(firings.newest, trigger.id, 10))
    assert [f"{datetime.fromtimestamp(each.created_at / 1000, UTC):%d %H:%M}" for each in fired] == expected


async def test_a_firing_that_is_cut_off_leaves_nothing_and_is_made_again(stepped, monkeypatch):
    trigger = await stepped.create(HOURLY)
    stepped.set_clock(trigger.next_fire_at)
    with monkeypatch.context() as broken, pytest.raises(ZeroDivisionError):
        broken.setattr(threads.queue, "enqueue", lambda *_, **__: 1 / 0)
        await stepped.db.write(fire_those_due)
    assert await stepped.db.read(sessions.count, trigger.agent_id, None) == 0
    for _ in range(2):
        await stepped.db.write(fire_those_due)
    assert await stepped.db.read(sessions.count, trigger.agent_id, None) == 1


async def test_a_single_time_starts_a_chat_and_turns_itself_off(client, model, agent_id):
    run_at = now_ms() + 300
    trigger = await Trigger.create(
        client, agent_id, scheduled(kind="once", runAt=run_at, timezone="asia/seoul")
    )
    reply = await trigger.fired("created")
    [firing], [session] = reply.firings, reply.sessions
    assert firing.created_at == reply.trigger.last_fired_at >= run_at
    assert (reply.trigger.enabled, reply.trigger.next_fire_at) == (False, None)
    assert (firing.activity_key, firing.session_id) == (f"schedule:{trigger.id}:{run_at}", session.id)
    assert firing.activity_summary.endswith("Asia/Seoul")

    await session_reaches(client, session.id, status="idle")
    page = await client.send(a.GetSession(session_id=session.id))
    assert (page.session.title, page.session.started_by_trigger.firing_id) == ("Watering", firing.id)
    assert (page.trigger_context.prompt, page.trigger_context.activity["scheduledAt"]) == (
        "Check the list.",
        run_at,
    )
    assert page.events[0].event.actor == "trigger"
    assert model.turns[0].messages[-1]["content"].startswith("Check the list.\n\n<trigger_")
    assert (await client.send(a.GetRun(run_id=firing.run_id))).run.origin == "trigger"
    assert "fired already" in (await refusal(client, trigger.patching(enabled=True))).message


async def test_only_a_new_schedule_or_the_switch_restarts_an_interval(client, agent_id):
    trigger = await Trigger.create(client, agent_id, scheduled(**HOURLY))
    assert trigger.info.next_fire_at == trigger.info.created_at + HOUR
    same = await trigger.update(name="Other", source=scheduled(**HOURLY), enabled=True)
    assert same.next_fire_at == trigger.info.next_fire_at
    assert (await trigger.update(enabled=False)).next_fire_at is None
    again = await trigger.update(enabled=True)
    assert again.next_fire_at == again.updated_at + HOUR


async def test_each_source_fires_once_across_a_kill(tmp_path, model):
    gate = Gate()
    model.script(Reply("Slow.", gate=gate))
    with AgentsServer(tmp_path) as server:
        async with server.client() as client:
            agent_id = await create_agent(client, model)
            hourly = await Trigger.create(client, agent_id, scheduled(**HOURLY), name="Hourly")
            hook = await Trigger.create(client, agent_id, name="Hook")
            after = await Trigger.create(
                client, agent_id, {"type": "run-completed", "titleMatch": "hook"}, name="Next"
            )
            await hook.post({"n": 1}, "first")
            code = execute("import time; print(1, file=open('ran', 'a'), flush=True); time.sleep(60)")
            tool = await Trigger.create(client, agent_id, continuation={"kind": "tool", **code.arguments})
            await tool.post({})
            await appears(ran := tmp_path / "server" / "memory" / agent_id / "ran")
            await gate.wait_async()
            server.kill()
            gate.release()
            # As if the server had been down for ten hours and a half.
            server.sql(f"UPDATE trigger SET next_fire_at = next_fire_at - {HOUR * 21 // 2}")
            server.start()

            assert (await hook.post({"n": 1}, "first")).json() == {"accepted": True, "duplicate": True}
            assert "Interrupted" in (await tool.fired("error")).trigger.last_error
            assert ran.read_text().count("1") <= 1
            for trigger in (hook, after, hourly):
                reply = await trigger.fired("created")
                await session_reaches(client, reply.sessions[0].id, status="idle")
            assert reply.trigger.next_fire_at == hourly.info.created_at + HOUR // 2
            assert (await client.send(a.GetAgent(agent_id=agent_id))).session_count == 3
