"""One query, asked of every server of an account, and the answers as one list."""

import asyncio
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from urllib.parse import quote

import reflex as rx

from seed_agents.client import Refusal, SeedAgentsError, Unreachable
from seed_agents.protocol import actions as a
from seed_agents.state import routes
from seed_agents.state.directory.feed import ServerFeed
from seed_agents.state.directory.live import server_feeds
from seed_agents.state.wording import UNTITLED_CHAT
from seed_agents_ui.agents.avatar import agent_color
from seed_agents_ui.search import HitView, Piece

PAGE_SIZE = 20
WAIT_SECONDS = 5

Cursors = Mapping[str, a.SearchCursor | None]
"""Where to go on from, by the URL of each server that has more."""


@dataclass
class Found:
    hits: list[HitView] = field(default_factory=list)
    """Newest first."""
    notes: list[str] = field(default_factory=list)
    """One for each server whose chats were not all searched."""
    rest: Cursors = field(default_factory=dict)
    stops: list[str] = field(default_factory=list)
    """A note for each server that stopped short of its older chats. `rest` goes on from there."""
    refused: bool = False
    """Nothing was searched, and `notes` says why."""

    @property
    def has_more(self) -> bool:
        return bool(self.rest)


async def search(
    state: rx.State,
    query: str,
    limit: int = PAGE_SIZE,
    *,
    titles_only: bool = False,
    rest: Cursors | None = None,
) -> Found:
    """Give it the `rest` of a result for the hits after those. Raises a `SeedAgentsError` for the person."""
    if len(query) > a.LONGEST_QUERY:
        raise Refusal(a.QUERY_TOO_LONG)
    if not query.strip():
        return Found()
    action = a.SearchSessions(query=query, limit=limit, titles_only=titles_only)
    async with server_feeds(state) as feeds:
        cursors = dict.fromkeys(feed.server.url for feed in feeds) if rest is None else rest
        return await _merged([feed for feed in feeds if feed.server.url in cursors], action, cursors)


async def _merged(feeds: list[ServerFeed], action: a.SearchSessions, cursors: Cursors) -> Found:
    asked = (_ask(feed, action.model_copy(update={"after": cursors[feed.server.url]})) for feed in feeds)
    answers = dict(zip(feeds, await asyncio.gather(*asked), strict=True))
    everything = [(feed, hit) for feed, (reply, _) in answers.items() for hit in reply.hits]
    shown = sorted(everything, key=lambda pair: -pair[1].created_at)[: action.limit]
    rest, stops = {}, []
    for feed, (reply, _) in answers.items():
        own = [hit for owner, hit in shown if owner is feed]
        if reply.has_more or len(own) < len(reply.hits):
            rest[feed.server.url] = own[-1].cursor if own else cursors[feed.server.url]
        elif reply.stopped_at:
            rest[feed.server.url] = reply.stopped_at
            stops.append(_stop_note(feed.server.label, reply.stopped_at))
    notes = [note for _, note in answers.values() if note]
    return Found([_view(*pair) for pair in shown], notes, rest, stops)


def _stop_note(name: str, place: a.SearchCursor) -> str:
    day = datetime.fromtimestamp(min(place.created_at / 1000, time.time()), UTC)
    return f"{name} has searched only as far back as {day.day} {day:%B %Y}."


async def _ask(feed: ServerFeed, action: a.SearchSessions) -> tuple[a.SearchReply, str]:
    """With a note, if the reply is not the whole truth."""
    name, nothing = feed.server.label, a.SearchReply(hits=[])
    try:
        async with asyncio.timeout(WAIT_SECONDS):
            if a.SEARCH_EXTENSION not in (feed.health or await feed.client.health()).extensions:
                return nothing, f"{name} cannot search, so its chats are left out."
            reply = await feed.client.send(action)
    except (TimeoutError, Unreachable):
        return nothing, f"{name} is not answering, so its chats are left out."
    except SeedAgentsError as error:
        return nothing, f"{name}: {error}"
    return reply, f"{name} is still indexing its chats. Search again soon for the rest." * reply.indexing


def _view(feed: ServerFeed, hit: a.SearchHit) -> HitView:
    chat = routes.session_url(feed.server.url, hit.session_id, hit.agent_id)
    href = f"{chat}#event={quote(hit.event_id, safe='')}" if hit.event_id else chat
    is_own = hit.account_id == feed.client.account_id
    return HitView(
        key=href,
        href=href,
        title=hit.title or UNTITLED_CHAT,
        agent_name=hit.agent_name,
        agent_color=agent_color(hit.agent_id),
        speaker="You" if is_own else _speaker(hit),
        speaker_id="" if is_own else hit.account_id or "",
        is_title=hit.kind == "title",
        at=hit.created_at,
        snippet=[Piece(piece.text, piece.marked) for piece in hit.snippet],
    )


def _speaker(hit: a.SearchHit) -> str:
    brief = f"Brief from {hit.briefed_by}" if hit.briefed_by else "Brief"
    known = {"title": "Title", "agent": hit.agent_name, "brief": brief, "channel": "From a channel"}
    return known.get(hit.kind, "User")
