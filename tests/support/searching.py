"""Logs written straight into a running server's store, and what search makes of them."""

from contextlib import closing

from seed_agents.protocol import actions as a
from seed_agents.server.live.hub import Hub
from seed_agents.server.store import events
from seed_agents.server.store.database import STORE, Database


async def write_log(data_dir, database_url, session_id, payloads):
    """A millisecond apart, ending now. Nobody is told."""

    def append_all(tx):
        tx.now -= len(payloads)
        for payload in payloads:
            tx.now += 1
            events.append(tx, session_id, 1, payload)
        tx.effects.clear()

    with closing(Database(STORE.url(data_dir, database_url), Hub())) as db:
        await db.write(append_all)


def bracketed(snippet):
    return "".join(f"[{piece.text}]" if piece.marked else piece.text for piece in snippet)


async def found(client, query, **fields):
    """Each hit's snippet, with its marks in brackets."""
    reply = await client.send(a.SearchSessions(query=query, **fields))
    return [bracketed(hit.snippet) for hit in reply.hits]
