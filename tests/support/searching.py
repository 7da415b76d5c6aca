"""Logs written straight into a running server's store, and what search makes of them."""

from contextlib import closing
from unittest.mock import patch

from seed_agents.protocol import actions as a
from seed_agents.server.live.hub import Hub
from seed_agents.server.search import index, indexer
from seed_agents.server.store import events
from seed_agents.server.store.database import STORE, Database
from tests.support.logs import said


def store_at(data_dir, database_url):
    url = database_url and database_url.replace("postgresql:", "postgresql+psycopg:")
    return closing(Database(STORE.url(data_dir, url), Hub()))


async def write_log(data_dir, database_url, session_id, payloads):
    """A millisecond apart, ending now. Nobody is told."""

    def append_all(tx):
        tx.now -= len(payloads)
        for payload in payloads:
            tx.now += 1
            events.append(tx, session_id, 1, payload)
        tx.effects.clear()

    with store_at(data_dir, database_url) as db:
        await db.write(append_all)


async def bury(data_dir, database_url, session_id):
    """Puts more shelves on top of what is there than one search reads."""

    def fill(tx):
        for _ in range(index.MOST_WORK // index.WORK_PER_SHELF + 2 * index.MOST_SHELVES_AT_ONCE):
            indexer._write(tx, indexer._read(tx, None)[0])
            events.append(tx, session_id, 1, said("user", "Mulch."))
            tx.now += 1
        tx.effects.clear()

    with (
        store_at(data_dir, database_url) as db,
        patch.object(index, "SHELF_SIZE", 1),
    ):
        await db.write(fill)


def bracketed(snippet):
    return "".join(f"[{piece.text}]" if piece.marked else piece.text for piece in snippet)


async def found(client, query, **fields):
    """Each hit's snippet, with its marks in brackets."""
    reply = await client.send(a.SearchSessions(query=query, **fields))
    return [bracketed(hit.snippet) for hit in reply.hits]
