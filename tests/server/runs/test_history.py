from seed_agents.database import sqlite_url
from seed_agents.protocol import cbor
from seed_agents.server.live.hub import Hub
from seed_agents.server.runs import history, queue
from seed_agents.server.store import agents, sessions
from seed_agents.server.store.database import Database


def new_session(tx):
    agent = agents.create(tx, "someone", definition=cbor.encode({}), prompt="", model_choice={})
    return sessions.create(tx, agent, None)


def say(tx, session, count):
    return queue.submit(tx, session.id, [{"type": "message", "role": "user", "content": "Hello"}] * count)


async def test_a_turn_reads_only_the_events_since_the_last(tmp_path, monkeypatch, selects):
    db = Database(sqlite_url(tmp_path / "store.db"), Hub())
    session = await db.write(new_session)
    await db.write(say, session, 300)
    await history.of_session(db, await db.read(sessions.get, session.id))
    run = await db.write(say, session, 1)
    session = await db.read(sessions.get, session.id)

    decoded, decode = [], cbor.decode
    monkeypatch.setattr(cbor, "decode", lambda data: decoded.append(data) or decode(data))
    selects.clear()
    messages = (await history.of_session(db, session)).through(run.turn)
    db.close()

    assert str(messages).count("Hello") == 301
    assert (len(selects), len(decoded)) == (2, 1)
