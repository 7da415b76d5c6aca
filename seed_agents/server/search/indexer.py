"""Keeps the index a few seconds behind the log, so that sending a message does none of its work.

Each session says how far it has been read. Any worker may read on: a write counts only if that has not moved.
"""

import asyncio
import time
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from sqlalchemy import Row, bindparam, func, select, text, update

from seed_agents.protocol import cbor
from seed_agents.protocol.model import JsonMap
from seed_agents.server.background import log_failure
from seed_agents.server.search import index
from seed_agents.server.search.terms import passages_in
from seed_agents.server.store.database import Database, Transaction
from seed_agents.server.store.events import is_command
from seed_agents.server.store.tables import NOT_INDEXED, SESSION_IS_KEPT, events, sessions

EVERY_SECONDS = 10
BATCH_EVENTS = 200
BATCH_TERMS = 4000
"""A message that is sent meanwhile waits for at most one batch to be written."""
_BATCH_SESSIONS = 50

_BEHIND = (
    select(*sessions.c["id", "account", "agent_id", "visitor", "title", "created_at", "last_seq"])
    .add_columns(sessions.c.indexed_seq, sessions.c.indexed_title)
    .where(text(f"({NOT_INDEXED})"), SESSION_IS_KEPT)
    # A chat comes before its forks.
    .order_by(sessions.c.account, sessions.c.created_at)
    .limit(_BATCH_SESSIONS)
)
_BEHIND_OF = _BEHIND.where(sessions.c.account.in_(bindparam("owners", expanding=True)))
_EVENTS = (
    select(events.c.seq, func.coalesce(events.c.abridged, events.c.record))
    .where(
        events.c.session_id == bindparam("id"), events.c.seq.between(bindparam("first"), bindparam("last"))
    )
    .order_by(events.c.seq)
)
_WHOLE = select(events.c.record).filter_by(session_id=bindparam("id"), seq=bindparam("seq"))
_ADVANCE = (
    update(sessions)
    .filter_by(id=bindparam("session_id"), indexed_seq=bindparam("seq"), indexed_title=bindparam("old_title"))
    .returning(sessions.c.id)
)


@dataclass
class _Reading:
    """What is new in one session."""

    session: Row
    seq: int
    passages: list[index.Passage] = field(default_factory=list)

    @property
    def title(self) -> str:
        return self.session.title or ""

    def take(self, seq: int, created_at: int, record_id: str, words: str) -> int:
        """Returns how many terms that was."""
        session, origin = self.session, index.origin_of(record_id)
        labels = [index.label(session.agent_id)]
        if session.visitor:
            labels.append(index.label(session.agent_id, session.visitor))
        parts = list(passages_in(words))
        self.passages += [index.Passage(session.id, seq, created_at, origin, each, labels) for each in parts]
        return sum(map(len, parts))


class Indexer:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._turn = asyncio.Lock()

    async def keep(self) -> None:
        while True:
            await asyncio.sleep(EVERY_SECONDS)
            try:
                began = time.monotonic()
                while await self._step(None):
                    # A long backlog gets half of the time at most.
                    await asyncio.sleep(time.monotonic() - began)
                    began = time.monotonic()
            except Exception as error:
                log_failure("New messages could not be indexed", error)

    async def catch_up(self, owners: Collection[str], seconds: float) -> bool:
        """False if the time ran out first."""
        deadline = time.monotonic() + seconds
        while await self._step(owners):
            if time.monotonic() > deadline:
                return False
        return True

    async def _step(self, owners: Collection[str] | None) -> bool:
        """Whether some of what was there when it began may be left."""
        async with self._turn:
            readings, is_full = await self._db.read(_read, owners)
            was_overtaken = bool(readings) and not await self._db.write(_write, readings)
        return is_full or was_overtaken


def said_in(event: JsonMap) -> tuple[str, str] | None:
    """Whether a `user` or the `agent` spoke, and the text that the chat shows. None for any other event."""
    if event.get("type") != "message" or is_command(event):
        return None
    speaker = {"user": "user", "assistant": "agent"}.get(event["role"])
    if speaker is None or event.get("actor", speaker) != speaker:
        return None
    return speaker, event.get("rawMarkdown") or event["content"]


def _read(tx: Transaction, owners: Collection[str] | None) -> tuple[list[_Reading], bool]:
    readings, events_left, terms_left = [], BATCH_EVENTS, BATCH_TERMS
    for session in tx.all(_BEHIND) if owners is None else tx.all(_BEHIND_OF, owners=list(owners)):
        readings.append(reading := _Reading(session, session.indexed_seq))
        if reading.title != session.indexed_title:
            reading.take(index.TITLE_SEQ, session.created_at, session.id, reading.title)
        last = min(session.last_seq, reading.seq + events_left)
        for record in _records(tx, session.id, reading.seq + 1, last):
            if said := said_in(record["event"]):
                terms_left -= reading.take(record["seq"], record["createdAt"], record["id"], said[1])
            if terms_left <= 0:
                last = record["seq"]
                break
        events_left -= last - reading.seq
        reading.seq = last
        if min(events_left, terms_left) <= 0:
            return readings, True
    return readings, len(readings) == _BATCH_SESSIONS


def _records(tx: Transaction, session_id: str, first: int, last: int) -> Iterator[JsonMap]:
    """A tool's result may be megabytes long, so only messages are read whole."""
    for seq, encoded in tx.all(_EVENTS, id=session_id, first=first, last=last):
        record = cbor.decode(encoded)
        if record.get("truncated") and said_in(record["event"]):
            record = cbor.decode(tx.one(_WHOLE, id=session_id, seq=seq)[0])
        yield record


def _write(tx: Transaction, readings: list[_Reading]) -> bool:
    """False if another worker, or a deletion, got to one of the sessions first."""
    by_owner, is_whole = defaultdict[str, list[index.Passage]](list), True
    for reading in readings:
        session = reading.session
        was = {"session_id": session.id, "seq": session.indexed_seq, "old_title": session.indexed_title}
        if tx.first(_ADVANCE, **was, indexed_seq=reading.seq, indexed_title=reading.title):
            if session.indexed_title not in ("", reading.title):
                index.forget_title(tx, session.id)
            by_owner[session.account] += reading.passages
        else:
            is_whole = False
    for owner, added in by_owner.items():
        index.add(tx, owner, added)
    return is_whole
