"""The index against a plain scan of the log, with shelves so small that every search crosses many."""

import asyncio
from contextlib import closing, suppress
from random import Random

import pytest
from sqlalchemy import event, func, select

from seed_agents.database import sqlite_url
from seed_agents.protocol import cbor
from seed_agents.server.live.hub import Hub
from seed_agents.server.search import index, indexer
from seed_agents.server.search.query import parse
from seed_agents.server.store import agents, events, sessions
from seed_agents.server.store.database import Database
from seed_agents.server.store.search_tables import passages
from tests.support.logs import said
from tests.support.postgres import shared_postgres

WORDS = {"the": 30, "kale": 4, "kales": 2, "회의록": 3, "leek": 0.3}
SCANS = {
    "the": lambda text: "the" in text,
    "leek": lambda text: "leek" in text,
    "의 kal": lambda text: "의" in text and "kal" in text,
    '"kale the"': lambda text: "kale the" in text,
}


@pytest.fixture(params=["sqlite", "postgres"])
async def db(request, tmp_path, monkeypatch):
    monkeypatch.setattr(index, "SHELF_SIZE", 10)
    monkeypatch.setattr(indexer, "BATCH_EVENTS", 10)
    url = sqlite_url(tmp_path / "store.db")
    if request.param == "postgres":
        url = shared_postgres().new_database().replace("postgresql:", "postgresql+psycopg:")
    with closing(Database(url, Hub())) as opened:
        yield opened


def fill(tx):
    """Chats that overlap in time. Returns each message's time, owner, agent and text."""
    random, log = Random(1), []
    fields = {"definition": cbor.encode({"name": "A"}), "prompt": "", "model_choice": {}}
    everyone = [agents.create(tx, owner, **fields) for owner in ("ann", "ann", "bob")]
    chats = [sessions.create(tx, agent, None) for agent in everyone * 3]
    for _ in range(200):
        tx.now += 1
        chat, text = random.choice(chats), " ".join(random.choices([*WORDS], [*WORDS.values()], k=5))
        events.append(tx, chat.id, 1, said("user", text))
        log.append((tx.now, chat.account, chat.agent_id, text))
    tx.effects.clear()
    return log[::-1], everyone[0].id


def times_found(tx, scopes, query):
    times, before = [], (2**53, 0)
    while before:
        page, stopped_at = index.newest(tx, scopes, parse(query), before, 25)
        times += [row.created_at for row in page]
        before = page[-1][:2] if len(page) == 25 else stopped_at
    return times


async def test_pages_hold_what_a_scan_finds_though_two_workers_index_at_once(db):
    log, shared = await db.write(fill)
    assert await db.read(times_found, {"ann": None}, "the") == [], "Appending must index nothing."
    assert not await indexer.Indexer(db).catch_up(["ann"], seconds=-1)
    assert all(await asyncio.gather(*(indexer.Indexer(db).catch_up(["ann", "bob"], 60) for _ in range(2))))
    assert await db.read(lambda tx: tx.one(select(func.count()).select_from(passages))[0]) == len(log)
    for query, holds in SCANS.items():
        own = [at for at, owner, _, text in log if owner == "ann" and holds(text)]
        assert await db.read(times_found, {"ann": None}, query) == own != []
        joined = [at for at, owner, agent, text in log if (owner == "bob" or agent == shared) and holds(text)]
        assert await db.read(times_found, {"bob": None, "ann": [index.label(shared)]}, query) == joined

    def asked_for_a_common_word(tx):
        seen = []
        event.listen(tx.connection, "before_cursor_execute", lambda _c, _k, sql, *_: seen.append(sql))
        index.newest(tx, {"ann": None}, parse("the"), (2**53, 0), 2)
        return sum("GROUP BY" in sql for sql in seen)

    assert await db.read(asked_for_a_common_word) <= 3


async def test_a_search_stops_after_its_share_of_work_and_going_on_misses_nothing(db, monkeypatch):
    log, _ = await db.write(fill)
    await indexer.Indexer(db).catch_up(["ann"], 60)
    monkeypatch.setattr(index, "WORK_PER_SHELF", 0)
    monkeypatch.setattr(index, "MOST_WORK", 30)

    async def first_page(query):
        return await db.read(index.newest, {"ann": None}, parse(query), (2**53, 0), 25)

    assert await first_page('"parsnip the"') == ([], None), "A rare word leaves nothing to check."
    nowhere = await first_page('"the the the the the the"')
    assert nowhere.passages == []
    assert log[0][0] > nowhere.stopped_at[0] > log[-1][0]
    monkeypatch.setattr(index, "MOST_WORK", 100)
    shorter, longer = [await first_page(f'"{"the " * words}"') for words in (6, 60)]
    assert longer.stopped_at > shorter.stopped_at, "A longer phrase costs more for each passage."
    monkeypatch.setattr(index, "MOST_WORK", 30)

    def shelves_in_each_query(tx, query):
        asked = []
        event.listen(tx.connection, "before_execute", lambda _c, _s, _many, values, _o: asked.append(values))
        index.newest(tx, {"ann": None}, parse(query), (2**53, 0), 25)
        return {each["expression"].count("xthe") // 6 for each in asked if "limit" in each and "at" in each}

    assert await db.read(shelves_in_each_query, '"the the the the the the"') == {1}

    monkeypatch.setattr(index, "WORK_PER_SHELF", 15)
    assert (await first_page("parsnip")).stopped_at
    for query, holds in SCANS.items():
        own = [at for at, owner, _, text in log if owner == "ann" and holds(text)]
        assert await db.read(times_found, {"ann": None}, query) == own


async def test_the_keeper_indexes_with_no_search_to_prompt_it(db, monkeypatch):
    monkeypatch.setattr(indexer, "EVERY_SECONDS", 0)
    await db.write(fill)
    keeping = asyncio.create_task(indexer.Indexer(db).keep())
    async with asyncio.timeout(60):
        while not await db.read(times_found, {"ann": None}, "the"):
            assert not keeping.done()
    keeping.cancel()
    with suppress(asyncio.CancelledError):
        await keeping
