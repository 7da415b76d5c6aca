"""`/search`, which goes to no model and into no chat."""

import re
from itertools import groupby

from seed_agents.cli.chat.screen import Screen, one_line
from seed_agents.cli.checks import LaunchError
from seed_agents.client import AgentsClient
from seed_agents.protocol import actions as a
from seed_agents.protocol.health import Health

SEARCH = re.compile(r"\s*/search(?!\S)(?P<query>.*)", re.IGNORECASE | re.DOTALL)
_HITS_SHOWN = 10


async def show_hits(client: AgentsClient, health: Health, screen: Screen, query: str) -> None:
    if a.SEARCH_EXTENSION not in health.extensions:
        raise LaunchError("This server cannot search.")
    if not query.strip():
        raise LaunchError("Say what to look for, as in: /search garden plan")
    reply = await _first_page(client, query.strip())
    for (session_id, title), hits in groupby(reply.hits, lambda hit: (hit.session_id, hit.title)):
        lines = [f"{title or 'New chat'} (--session {session_id})"]
        lines += ["".join(piece.text for piece in hit.snippet) for hit in hits if hit.kind != "title"]
        screen.stream("\n  ".join(map(one_line, lines)))
        screen.end_answer()
    if reply.indexing:
        screen.note("The server is still indexing. Search again soon for the rest.")
    elif reply.has_more:
        screen.note(f"These are the newest {len(reply.hits)} results. Add a word to reach older ones.")
    elif not reply.hits:
        screen.note("Nothing found.")


async def _first_page(client: AgentsClient, query: str) -> a.SearchReply:
    """There is no button to press here, so it goes on wherever the server stops short."""
    hits, after = [], None
    while True:
        reply = await client.send(a.SearchSessions(query=query, limit=_HITS_SHOWN - len(hits), after=after))
        hits, after = [*hits, *reply.hits], reply.stopped_at
        if after is None or len(hits) >= _HITS_SHOWN:
            return reply.model_copy(update={"hits": hits, "has_more": reply.has_more or after is not None})
