from sqlalchemy import Engine, event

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


async def test_a_turn_reads_only_the_events_since_the_last(tmp_path, monkeypatch):
    db = Database(sqlite_url(tmp_path / "store.db"), Hub())
    session = await db.write(new_session)
    await history.of_run(db, await db.write(say, session, 300))
    run = await db.write(say, session, 1)

    decoded, queries, decode = [], [], cbor.decode
    monkeypatch.setattr(cbor, "decode", lambda data: decoded.append(data) or decode(data))

    def count_query(*arguments):
        queries.append(arguments)

    event.listen(Engine, "before_cursor_execute", count_query)
    messages = (await history.of_run(db, run)).through(run.turn)
    event.remove(Engine, "before_cursor_execute", count_query)
    db.close()

    assert str(messages).count("Hello") == 301
    assert (len(queries), len(decoded)) == (2, 1)
