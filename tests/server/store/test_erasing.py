"""A deleted agent is out of reach at once, and its chats are erased in small transactions."""

import asyncio
from contextlib import closing
from functools import partial

from sqlalchemy import func, select

from benchmarks.wide.queries import grows, work_of
from benchmarks.wide.seeding import Size, fill_store
from seed_agents.database import sqlite_url
from seed_agents.protocol import actions as a
from seed_agents.server.folders import Folders
from seed_agents.server.live.hub import Hub
from seed_agents.server.runs.deletion import delete_agent, erase_some
from seed_agents.server.store import agents, events, remains, runs, sessions, tables
from seed_agents.server.store.database import Database
from seed_agents.server.store.trigger_tables import firings
from tests.support.agents_server import create_session, provider_for, refusal
from tests.support.logs import said
from tests.support.searching import found, store_at

SMALL = Size(sessions=20, agents=2, triggers=1, turns=20)


async def test_no_transaction_grows_with_the_chats_or_their_length(tmp_path, monkeypatch):
    monkeypatch.setattr(remains, "BATCH_ROWS", 20)
    monkeypatch.setattr(remains, "BATCH_HOLDERS", 5)

    def largest_step(tx, size):
        ids = fill_store(tx, "someone", "scripted", size, 1)
        chat, most = sessions.get(tx, ids.session_id), 0
        for _ in range(size.turns):
            runs.create(tx, chat, session_id=None, turn=0, title="", status="succeeded", segment=1)
        step = partial(delete_agent, tx, agents.of(tx, chat))
        # These go with their triggers, and are kept few by pruning.
        tx.execute(firings.delete())
        while True:
            most = max(most, work_of(tx, step))
            if step() is False:
                break
            step = partial(erase_some, tx, ids.agent_id)
        for table in (tables.sessions, tables.runs):
            assert tx.one(select(func.count()).where(table.c.agent_id == ids.agent_id))[0] == 0
        assert sessions.count(tx, ids.other_agent_id, None) == 1
        tx.effects.clear()
        return most

    steps = []
    for factor in (1, 8):
        with closing(Database(sqlite_url(tmp_path / f"{factor}.db"), Hub())) as db:
            steps.append(await db.write(largest_step, SMALL.times(factor)))
    assert not grows(*steps), steps


async def test_after_a_crash_nothing_shows_and_the_rest_is_erased(server, client, model, monkeypatch):
    await client.send(provider_for(model))
    with store_at(server.data_dir, server.database_url) as db:
        ids = await db.write(fill_store, client.account_id, model.name, SMALL, 1)
        await create_session(client, ids.agent_id, title="Rutabaga gone")
        kept = await create_session(client, ids.other_agent_id, title="Rutabaga kept")
        await client.send(a.WriteAgentMemoryFile(agent_id=ids.agent_id, path="beds.md", content="Kale"))
        assert len(await found(client, "rutabaga")) == 2
        assert (await client.send(a.ListSubagents())).subagents

        def delete_and_die(tx):
            """Nobody is told, as when the worker dies just after the commit."""
            events.append(tx, kept, 1, said("user", "Dig."))
            sessions.change_to(tx, kept, parent_session_id=ids.session_id, run_id=child_run(tx).id)
            delete_agent(tx, agents.find(tx, ids.agent_id))
            tx.effects.clear()

        def child_run(tx):
            place = {"parent_run_id": ids.run_id, "root_run_id": ids.run_id, "depth": 1}
            return runs.create(
                tx, sessions.get(tx, kept), turn=1, title="", status="failed", segment=1, **place
            )

        monkeypatch.setattr(remains, "BATCH_ROWS", 1)
        await db.write(delete_and_die)

    its_rows = f"SELECT count(*) FROM session WHERE agent_id = '{ids.agent_id}'"
    assert server.sql(its_rows)[0][0] > 20
    listed = await client.send(a.ListSessions())
    assert {each.agent_id for each in listed.sessions} == {ids.other_agent_id}
    assert [each.id for each in (await client.send(a.ListAgents())).agents] == [ids.other_agent_id]
    assert len((await client.send(a.ListSubagents())).subagents) == 1
    assert await found(client, "rutabaga") == ["[Rutabaga] kept"]
    for action in (
        a.GetAgent(agent_id=ids.agent_id),
        a.DeleteAgent(agent_id=ids.agent_id),
        a.GetSession(session_id=ids.session_id),
        a.UpdateSession(session_id=ids.session_id, title="Back"),
        a.GetRun(run_id=ids.run_id),
        a.GetAgentTrigger(trigger_id=ids.trigger_id),
    ):
        assert (await refusal(client, action)).status == 404

    server.kill()
    server.start()
    while server.sql(f"SELECT id FROM agent WHERE id = '{ids.agent_id}'"):
        await asyncio.sleep(0.02)
    assert server.sql(its_rows) == [(0,)]
    assert not Folders(server.data_dir / "server").memory(ids.agent_id).exists()
    assert (await client.send(a.GetSession(session_id=kept))).session.parent_session_id is None
