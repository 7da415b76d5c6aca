"""Searches over a million events on each database, through the client and a running server."""

import asyncio
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing
from itertools import accumulate
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import cbor2
from mnemonic import Mnemonic
from pydantic import TypeAdapter
from sqlalchemy import insert

from benchmarks.processes import ProcessTree
from benchmarks.wide.world import Cost
from seed_agents.client import AgentsClient, KeyPair
from seed_agents.protocol import actions as a
from seed_agents.protocol import cbor
from seed_agents.server.live.hub import Hub
from seed_agents.server.search.indexer import Indexer
from seed_agents.server.store import agents, collaborators, sessions, tables
from seed_agents.server.store.database import STORE, Database, Transaction
from seed_agents.server.store.rows import present
from seed_agents.settings import PostgresUrl
from tests.support.agents_server import AgentsServer
from tests.support.postgres import Postgres

EVENTS, PER_CHAT = 1_000_000, 100
REPEATS = 7
KEYS = {name: KeyPair(bytes([number]) * 32) for number, name in enumerate(("owner", "small owner", "member"))}
"""The first has all but 0.1% of the chats. The last is a member of an agent of the first's that has 0.1%."""
_STEMS = Mnemonic("english").wordlist
_WORDS = [
    "the",
    "of",
    "회의록",
    *(stem + end for end in ("", *"abcdefghijklmnopqrstuvwx") for stem in _STEMS),
]
_RARE = "zymurgy"
SEARCHES = {
    "owner": [
        "the",
        "t",
        "의",
        _RARE,
        f"{_RARE} the",
        "nowhere",
        "the of access",
        '"of the"',
        '"of of of of of of"',
    ],
    "small owner": ["the", "nowhere"],
    "member": ["the", "nowhere", "able the"],
}
Clocks = Mapping[str, Callable[[], float]]


def searching(events: int) -> Iterator[tuple[str, Cost]]:
    with ExitStack() as held:
        folders = [Path(held.enter_context(TemporaryDirectory())) for _ in range(2)]
        yield from on_database("SQLite", folders[0], None, {}, events)
        postgres = held.enter_context(closing(Postgres()))
        tree = ProcessTree(int((postgres.folder / "postmaster.pid").read_text().split()[0]))
        url = TypeAdapter(PostgresUrl).validate_python(postgres.new_database())
        yield from on_database("Postgres", folders[1], url, {"Postgres": tree.cpu_seconds}, events)


def on_database(
    name: str, folder: Path, url: str | None, clocks: Clocks, events: int
) -> Iterator[tuple[str, Cost]]:
    yield f"{name}: index them all", asyncio.run(_seed(STORE.url(folder, url), clocks, events))
    yield from _searches(name, AgentsServer(folder, **present(database_url=url)), clocks)


def _searches(name: str, server: AgentsServer, clocks: Clocks) -> Iterator[tuple[str, Cost]]:
    with server:
        clocks = {"server": ProcessTree(server.command.process.pid).cpu_seconds, **clocks}
        for who, queries in SEARCHES.items():
            for query in queries:
                yield (
                    f"{name}: {who}, `{query}`",
                    asyncio.run(_search(server.client(KEYS[who]), query, clocks)),
                )


def _spent(clocks: Clocks, times: int = 1) -> Callable[[], dict[str, float]]:
    before = {name: clock() for name, clock in clocks.items()}
    return lambda: {name: 1000 * (clocks[name]() - used) / times for name, used in before.items()}


async def _search(client: AgentsClient, query: str, clocks: Clocks) -> Cost:
    async with client:
        action, waits = a.SearchSessions(query=query, limit=20), []
        reply, spent = await client.send(action), _spent(clocks, REPEATS)
        for _ in range(REPEATS):
            began = time.monotonic()
            await client.send(action)
            waits.append(1000 * (time.monotonic() - began))
    return Cost(
        spent(), median(waits), note=f"{len(reply.hits)} hits" + ", stopped short" * bool(reply.stopped_at)
    )


async def _seed(url: str, clocks: Clocks, events: int) -> Cost:
    """Returns what it cost to index."""
    with closing(Database(url, Hub())) as db:
        await db.write(_fill, events // PER_CHAT)
        spent, began = _spent({"server": time.process_time, **clocks}), time.monotonic()
        await Indexer(db).catch_up([key.account_id for key in KEYS.values()], float("inf"))
        return Cost(spent(), 1000 * (time.monotonic() - began))


def _fill(tx: Transaction, chats: int) -> None:
    """Turns of a question, a tool's call and result, and a reply. Words follow Zipf's law."""
    random, weights = Random(1), list(accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))
    prose = random.choices(_WORDS, cum_weights=weights, k=1_000_000)

    def words(count: int) -> str:
        start = random.randrange(len(prose) - count)
        return " ".join(prose[start : start + count])

    def turn(extra: str) -> list[dict[str, Any]]:
        return [
            {"type": "message", "role": "user", "content": words(10) + extra},
            {"type": "tool_call", "id": "c", "name": "read", "input": {"address": "notes.md"}},
            {"type": "tool_result", "toolCallId": "c", "name": "read", "output": {"text": "Nothing yet."}},
            {"type": "message", "role": "assistant", "content": words(30)},
        ]

    fields = {"definition": cbor.encode({"name": "Gardener"}), "prompt": "", "model_choice": {}}
    main, shared, small = (
        agents.create(tx, KEYS[who].account_id, **fields) for who in ("owner", "owner", "small owner")
    )
    invited = collaborators.invite(tx, shared, KEYS["member"].account_id, "reader")
    collaborators.change_to(tx, shared, invited, status=collaborators.ACCEPTED)
    tx.now -= 1000 * chats * PER_CHAT
    for number in range(chats):
        chat = sessions.create(tx, {1: shared, 2: small}.get(number % 1000, main), words(4))
        log = [each for at in range(PER_CHAT // 4) for each in turn(f" {_RARE}" * (at == number % 2000 == 0))]
        rows = []
        for seq, event in enumerate(log, 1):
            tx.now += 1000
            record = {"id": f"{number}-{seq}", "sessionId": chat.id, "seq": seq, "createdAt": tx.now}
            encoded = cbor2.dumps(record | {"event": event}, canonical=True)
            rows.append({"session_id": chat.id, "seq": seq, "turn": 1, "record": encoded})
        tx.connection.execute(insert(tables.events), rows)
        sessions.change_to(tx, chat.id, last_seq=len(log))
        tx.effects.clear()
        tx.news.clear()
