"""A statement's later runs skip SQLAlchemy's execution, and must give what its first run gives."""

import threading

import pytest
from sqlalchemy import bindparam, func, insert, select, update
from sqlalchemy.exc import IntegrityError

from seed_agents.database import sqlite_url
from seed_agents.protocol import cbor
from seed_agents.server.live.hub import Hub
from seed_agents.server.store import agents, sessions, tables
from seed_agents.server.store.database import ROWS_AT_A_GLANCE, Database


@pytest.fixture
async def db(tmp_path):
    database = Database(sqlite_url(tmp_path / "store.db"), Hub())
    yield database
    database.close()


def new_agent(tx, account="someone"):
    return agents.create(tx, account, definition=cbor.encode({}), prompt="", model_choice={"a": [b"\0", 1.5]})


async def test_values_lists_and_defaults_come_back_the_same(db):
    table = tables.agents
    made = [await db.write(new_agent) for _ in range(3)]
    chats = [await db.write(sessions.create, made[0], "It's ? here") for _ in range(3)]
    assert {(chat.title, chat.log_bytes) for chat in chats} == {("It's ? here", 0)}
    for statement, values in [
        (select(table).where(table.c.id.in_(bindparam("ids", expanding=True))), {"ids": [made[1].id, "?"]}),
        (select(table).where(table.c.account.in_(("someone", "else"))).order_by("id").limit(2), {}),
        (select(func.count().label("all"), func.max(table.c.public_read).label("any")), {}),
        (update(table).filter_by(id=made[2].id).returning(table), {"public_read": True, "model_choice": {}}),
    ]:
        first, later = [await db.write(lambda tx, s=statement, v=values: tx.all(s, **v)) for _ in range(2)]
        assert first
        assert repr([row._asdict() for row in later]) == repr([row._asdict() for row in first])
    for count in (0, 1, 3):
        assert len(await db.read(agents.among, [agent.id for agent in made[:count]])) == count


async def test_a_refused_write_raises_the_same_error_without_its_values(db):
    agent, statement = await db.write(new_agent, "private"), insert(tables.agents)
    for _ in range(2):
        with pytest.raises(IntegrityError) as refused:
            await db.write(lambda tx: tx.execute(statement, **agent._asdict()))
        assert "private" not in str(refused.value)


async def test_a_glance_at_a_long_list_leaves_the_loop(db):
    def listed(tx):
        return len(agents.owned_by(tx, "someone")), threading.current_thread() is threading.main_thread()

    await db.write(lambda tx: [new_agent(tx) for _ in range(ROWS_AT_A_GLANCE)])
    assert await db.glance(listed) == (ROWS_AT_A_GLANCE, True)
    await db.write(new_agent)
    for _ in range(2):
        assert await db.glance(listed) == (ROWS_AT_A_GLANCE + 1, False)
    newest = await db.write(new_agent)
    assert await db.glance(agents.find, newest.id) == newest
