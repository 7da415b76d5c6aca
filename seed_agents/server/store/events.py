"""The append-only log of each session. Records are stored as they go on the wire."""

import heapq
from collections.abc import Iterator
from uuid import uuid4

from sqlalchemy import BigInteger, Row, bindparam, cast, func, insert, select, update

from seed_agents.protocol import cbor
from seed_agents.protocol.model import JsonMap
from seed_agents.server.live.hub import Notice, chat_topics
from seed_agents.server.store.abridging import TRUNCATE_FROM_BYTES, abridge
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import MAX_SEQ, clamp
from seed_agents.server.store.tables import asides, events, sessions

PLACES_PER_EVENT = 2**24
"""An event's place is its sequence number times this, which leaves room for the asides that follow it."""
SEARCHED_AT_ONCE = 50

_NEXT_SEQ = (
    update(sessions)
    .filter_by(id=bindparam("session_id"))
    .values(last_seq=sessions.c.last_seq + 1, log_bytes=sessions.c.log_bytes + bindparam("size"))
    .returning(sessions.c.last_seq, sessions.c.agent_id, sessions.c.visitor)
)
_INSERT = insert(events)
_IN_RANGE = (
    events.c.session_id == bindparam("session_id"),
    events.c.seq > bindparam("after"),
    events.c.seq < bindparam("before"),
)
_WHOLE = select(events.c.record).where(*_IN_RANGE).order_by(events.c.seq)
_ABRIDGED = select(func.coalesce(events.c.abridged, events.c.record)).where(*_IN_RANGE).order_by(events.c.seq)
_BETWEEN = {True: _WHOLE.limit(bindparam("most")), False: _ABRIDGED.limit(bindparam("most"))}
_LAST_SEQ = select(sessions.c.last_seq).filter_by(id=bindparam("session_id"))
_FOR_MODEL = (
    select(
        (cast(events.c.seq, BigInteger) * PLACES_PER_EVENT).label("place"),
        events.c.turn,
        events.c.record,
        events.c.provider_form,
    )
    .where(*_IN_RANGE)
    .order_by(events.c.seq)
)
_OWN_ASIDES = asides.c.session_id == bindparam("session_id")
_ASIDES = (
    select(asides.c.place, asides.c.turn, asides.c.record, asides.c.provider_form)
    .where(_OWN_ASIDES, asides.c.place > bindparam("after"))
    .order_by(asides.c.place)
)
_LAST_PLACES = select(
    sessions.c.last_seq, select(func.max(asides.c.place)).where(_OWN_ASIDES).scalar_subquery()
).where(sessions.c.id == bindparam("session_id"))


def system_note(text: str) -> JsonMap:
    return {"type": "message", "role": "user", "actor": "system", "content": text}


def is_command(payload: JsonMap) -> bool:
    """A slash command or its answer, which are not for a model."""
    return "command" in payload.get("meta", ())


def append(
    tx: Transaction, session_id: str, turn: int, payload: JsonMap, provider_form: bytes | None = None
) -> str:
    """Returns the event's id. Sequence numbers start at 1 and have no gaps."""
    sender = {"user": "user", "assistant": "agent"}.get(payload.get("role", ""))
    activity = (
        {"message_at": tx.now, "message_from": sender} if sender and payload.get("actor") != "system" else {}
    )
    event = cbor.Encoded(cbor.encode(payload))
    size = len(event.data) + len(provider_form or b"")
    session = tx.one(_NEXT_SEQ, session_id=session_id, size=size, updated_at=tx.now, **activity)
    seq = session.last_seq
    record = {"id": str(uuid4()), "sessionId": session_id, "seq": seq, "createdAt": tx.now, "event": payload}
    encoded = cbor.encode(record | {"event": event})
    abridged = abridge(record) if len(encoded) >= TRUNCATE_FROM_BYTES else None
    tx.execute(
        _INSERT,
        session_id=session_id,
        seq=seq,
        turn=turn,
        record=encoded,
        abridged=abridged and cbor.encode(abridged),
        provider_form=provider_form,
    )
    topics = (f"sessions/{session_id}", *chat_topics(session))
    tx.publish(Notice(topics, append_frame(abridged or record), abridged and append_frame(record)))
    return record["id"]


def append_aside(
    tx: Transaction, session_id: str, turn: int, payload: JsonMap, provider_form: bytes | None = None
) -> None:
    """Add to what the model sees, and not to the log."""
    seq, last_aside = tx.one(_LAST_PLACES, session_id=session_id)
    tx.execute(
        insert(asides),
        session_id=session_id,
        place=max(seq * PLACES_PER_EVENT, last_aside or 0) + 1,
        turn=turn,
        record=cbor.encode({"sessionId": session_id, "seq": seq, "createdAt": tx.now, "event": payload}),
        provider_form=provider_form,
    )


def between(tx: Transaction, session_id: str, after: int, before: int, *, whole: bool) -> list[bytes]:
    """The encoded records strictly between two sequence numbers, oldest first."""
    bounds = {"session_id": session_id, "after": clamp(after), "before": clamp(before)}
    # Postgres cannot tell that only one row has each number, and would scan the table for a long log's start.
    bounds["most"] = max(0, clamp(before) - clamp(after))
    return list(tx.connection.execute(_BETWEEN[whole], bounds).scalars().all())


def find(tx: Transaction, session_id: str, seq: int) -> bytes | None:
    return next(iter(between(tx, session_id, seq - 1, seq + 1, whole=True)), None)


def decoded(tx: Transaction, session_id: str, first: int, last: int) -> list[JsonMap]:
    return list(map(cbor.decode, between(tx, session_id, first - 1, last + 1, whole=True)))


def newest_holding(tx: Transaction, session_id: str, needle: bytes) -> Iterator[bytes]:
    """The records, abridged if large, in which these bytes occur. The newest comes first."""
    [last_seq] = tx.first(_LAST_SEQ, session_id=session_id) or [0]
    # In pages, since Postgres would send the whole log before the first row could be looked at.
    for last in range(last_seq, 0, -SEARCHED_AT_ONCE):
        page = between(tx, session_id, last - SEARCHED_AT_ONCE, last + 1, whole=False)
        yield from (record for record in reversed(page) if needle in record)


def for_model(tx: Transaction, session_id: str, after: int) -> Iterator[Row]:
    """The events and asides after a place, in order. Each row starts with its own place."""
    bounds = {"session_id": session_id, "after": after // PLACES_PER_EVENT, "before": MAX_SEQ}
    aside = tx.all(_ASIDES, session_id=session_id, after=after)
    # One row at a time, since any of them may be megabytes long.
    return heapq.merge(tx.connection.execute(_FOR_MODEL, bounds), aside, key=lambda row: row[0])


def append_frame(record: JsonMap) -> JsonMap:
    return {"_": "append", "key": f"sessions/{record['sessionId']}", "event": record}
