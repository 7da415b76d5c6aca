"""What the store reads must not depend on how much else it holds."""

from contextlib import closing
from functools import partial

import pytest
from sqlalchemy import text

import seed_agents.server.api.table  # noqa: F401 (it loads every module that defines tables)
from benchmarks.wide.queries import grows, work_in, work_of
from benchmarks.wide.seeding import Size, fill_store
from seed_agents.database import connect, sqlite_url, upgrade
from seed_agents.protocol import cbor
from seed_agents.server.live.hub import Hub
from seed_agents.server.store import agents, events, personas
from seed_agents.server.store.database import MIGRATIONS, Database
from seed_agents.server.store.tables import metadata
from seed_agents.server.teams.cast import cast_of
from tests.support.postgres import shared_postgres

SMALL = Size(sessions=60, agents=6, triggers=2, turns=12)
MAY_GROW = {
    # Their answers do.
    *("agents.owned_by", "personas.agents_of", "sessions.count, for its owner", "triggers.of_agent"),
    # They go through what is being deleted.
    *("firings.live_without_a_chat", "triggers.remove", "runs.remove_at_home"),
    # Old firings are pruned.
    "firings.count_of, a thread",
}


async def test_no_query_reads_more_from_a_larger_store(tmp_path):
    small, large = [await work_in(sqlite_url(tmp_path / f"{n}.db"), SMALL.times(n)) for n in (1, 5)]
    assert len(small) > 130
    growing = {name for name in small if grows(small[name], large[name])}
    assert "agents.owned_by" in growing
    assert growing - MAY_GROW == set()


def test_every_foreign_key_has_an_index_for_its_cascade():
    for table in metadata.tables.values():
        whole = [each for each in table.indexes if each.dialect_options["sqlite"]["where"] is None]
        leading = {next(iter(each.columns)).name for each in (table.primary_key, *whole)}
        assert {key.parent.name for key in table.foreign_keys} <= leading, table.name


async def test_definitions_are_read_once_for_each_change(tmp_path):
    db = Database(sqlite_url(tmp_path / "store.db"), Hub())
    ids = await db.write(
        fill_store, "someone", "scripted", Size(sessions=2, agents=40, triggers=1, turns=1), 1
    )

    def names(tx):
        return {each.id: each.name for each in cast_of(tx, "someone").personas}

    def rename(tx, name):
        agents.replace(tx, ids.agent_id, definition=cbor.encode({"name": name}))
        return names(tx)[ids.agent_id]

    def rename_and_fail(tx):
        raise LookupError(rename(tx, "Lost"))

    first, again = [await db.read(lambda tx: work_of(tx, lambda: names(tx))) for _ in range(2)]
    assert again < 50 < 1000 < first
    assert await db.write(rename, "Cook") == "cook"
    with pytest.raises(LookupError, match="lost"):
        await db.write(rename_and_fail)
    assert (await db.read(names))[ids.agent_id] == "cook"
    agent = await db.read(agents.find, ids.agent_id)
    await db.write(personas.put, agent, handle="chef")
    assert (await db.read(names))[ids.agent_id] == "chef"
    await db.write(agents.remove, agent)
    assert ids.agent_id not in await db.read(names)
    db.close()


async def test_agents_from_before_outlines_get_theirs(tmp_path):
    url, definition = sqlite_url(tmp_path / "store.db"), {"name": "Cook", "systemPrompt": [{"block": {}}]}
    with connect(url).connect() as old:
        upgrade(old, MIGRATIONS, "0015", "public")
        columns = (
            "id, account, definition, prompt, model_choice, public_read, public_chat, created_at, updated_at"
        )
        old.execute(
            text(f"INSERT INTO agent ({columns}) VALUES ('one', 'someone', :it, '', :choice, 0, 0, 1, 1)"),
            {"it": cbor.encode(definition), "choice": cbor.encode({"provider": "a", "model": "b"})},
        )
        old.commit()
    db = Database(url, Hub())
    assert cbor.decode((await db.read(agents.find, "one")).outline) == {"name": "Cook", "systemPrompt": []}
    assert "cook" in (await db.read(cast_of, "someone")).by_name
    db.close()


async def test_a_long_chat_is_read_only_as_far_as_needed_on_postgres(monkeypatch):
    monkeypatch.setattr(events, "SEARCHED_AT_ONCE", 7)

    def check(tx, ids):
        holding = partial(events.newest_holding, tx, ids.session_id, b"assistant")
        assert [cbor.decode(each)["seq"] for each in holding()] == list(range(200, 0, -2))
        # With so few rows, a scan is the cheapest way even to one of them.
        tx.execute(text("SET LOCAL enable_seqscan = off"))
        assert work_of(tx, holding) < 20

    url = shared_postgres().new_database().replace("postgresql:", "postgresql+psycopg:")
    with closing(Database(url, Hub())) as db:
        size = Size(sessions=2, agents=2, triggers=1, turns=100)
        await db.read(check, await db.write(fill_store, "someone", "scripted", size, 1))
