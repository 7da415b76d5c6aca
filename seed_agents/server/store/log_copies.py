"""Copying the start of one session's log into another, without encoding any event again."""

from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Row, func, insert, select, update

from seed_agents.protocol import cbor
from seed_agents.protocol.model import JsonMap
from seed_agents.server.store import attachments
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.events import PLACES_PER_EVENT, is_command
from seed_agents.server.store.rows import MAX_SEQ, clamp
from seed_agents.server.store.tables import asides, events, sessions

_AT_A_TIME = 100
_SEQ = cbor.encode("seq")
_ABOUT_A_CALL = (cbor.encode("tool_call"), cbor.encode("tool_result"))
_MAKES_CALLS = b'"part_kind":"tool-call"'


@dataclass(frozen=True)
class Cut:
    """A moment in the log as the model reads it, which is by turns.

    That is not always a prefix: a message sent mid-turn is logged ahead of the reply that it follows.
    """

    turn: int
    own_end: int
    """Of that turn, what has a place before this."""
    earlier_end: int
    """Likewise, of earlier turns."""

    def takes(self, turn: int, place: int) -> bool:
        return turn <= self.turn and place < (self.own_end if turn == self.turn else self.earlier_end)


@dataclass
class Copied:
    last_seq: int = 0
    last_aside: int = 0
    size: int = 0
    open_calls: dict[str, tuple[int, JsonMap]] = field(default_factory=dict)
    """Those whose results are past the cut, each with its turn."""
    attachment_ids: set[str] = field(default_factory=set)

    def note(self, row: Row) -> None:
        self.size += len(row.record) + len(row.provider_form or b"")
        self.attachment_ids |= attachments.ids_in(row.record)
        if any(kind in row.record for kind in _ABOUT_A_CALL):
            match event := cbor.decode(getattr(row, "abridged", None) or row.record)["event"]:
                case {"type": "tool_call"}:
                    self.open_calls[event["id"]] = (row.turn, event)
                case {"type": "tool_result"}:
                    self.open_calls.pop(event["toolCallId"], None)


def row_at(tx: Transaction, session_id: str, seq: int) -> Row | None:
    return tx.first(select(events).filter_by(session_id=session_id, seq=clamp(seq)))


def at_reply(reply: Row, *, with_it: bool) -> Cut:
    end = reply.seq * PLACES_PER_EVENT + with_it
    return Cut(reply.turn, end, end)


def at_message(tx: Transaction, message: Row, *, with_it: bool) -> Cut:
    """Earlier turns count up to the moment at which the model first had the message before it."""
    answers = select(func.min(events.c.seq)).where(
        events.c.session_id == message.session_id,
        events.c.seq > message.seq,
        events.c.turn >= message.turn,
        events.c.provider_form.is_not(None),
    )
    answered_at = tx.one(answers)[0] or MAX_SEQ
    return Cut(message.turn, message.seq * PLACES_PER_EVENT + with_it, answered_at * PLACES_PER_EVENT)


def copy(tx: Transaction, source: Row, target_id: str, cut: Cut) -> Copied:
    """Events keep their ids and times, and are numbered anew so that the copy has no gaps either."""
    copied = Copied()
    last = min(source.last_seq, cut.earlier_end // PLACES_PER_EVENT)
    for first in range(0, last + 1, _AT_A_TIME):
        _copy_range(tx, source.id, target_id, cut, range(first, min(first + _AT_A_TIME, last + 1)), copied)
    totals = {"last_seq": copied.last_seq, "copied_seq": copied.last_seq, "log_bytes": copied.size}
    tx.execute(update(sessions).filter_by(id=target_id).values(totals))
    return copied


def opening_of(tx: Transaction, session_id: str, turn: int) -> list[JsonMap]:
    """The records of the messages that a turn answers."""
    found: list[JsonMap] = []
    # A turn is numbered after its first message. A retry has none, and answers those of the turn before.
    rows = select(events.c.turn, events.c.record).where(
        events.c.session_id == session_id, events.c.turn <= turn, events.c.provider_form.is_(None)
    )
    with tx.connection.execute(rows.order_by(events.c.seq.desc())) as newest_first:
        for row in newest_first:
            record = cbor.decode(row.record)
            if found and row.turn != turn:
                break
            event = record["event"]
            if event.get("role") == "user" and event.get("actor") != "system" and not is_command(event):
                found, turn = [record, *found], row.turn
    return found


def _copy_range(tx: Transaction, source: str, target: str, cut: Cut, seqs: range, copied: Copied) -> None:
    logged = select(events).where(
        events.c.session_id == source, events.c.seq.between(seqs.start, seqs.stop - 1)
    )
    unlogged = select(asides).where(
        asides.c.session_id == source,
        asides.c.place.between(seqs.start * PLACES_PER_EVENT, seqs.stop * PLACES_PER_EVENT - 1),
    )
    rows = {row.seq * PLACES_PER_EVENT: row for row in tx.all(logged.limit(len(seqs)))}
    rows |= {row.place: row for row in tx.all(unlogged)}
    new: dict[Any, list[JsonMap]] = {events: [], asides: []}
    for place, row in sorted(rows.items()):
        if not cut.takes(row.turn, place):
            continue
        copied.note(row)
        seq, is_aside = divmod(place, PLACES_PER_EVENT)
        copied.last_seq += not is_aside
        move = (source, seq, target, copied.last_seq)
        values = {"session_id": target, "turn": row.turn, "record": _moved(row.record, *move)}
        # The calls of a reply follow its text, so at the cut they are left out. The text can stand alone.
        is_split = place + 1 == cut.own_end and _MAKES_CALLS in (row.provider_form or b"")
        values["provider_form"] = None if is_split else row.provider_form
        if is_aside:
            copied.last_aside = max(copied.last_aside, copied.last_seq * PLACES_PER_EVENT) + 1
            new[asides].append(values | {"place": copied.last_aside})
        else:
            abridged = row.abridged and _moved(row.abridged, *move)
            new[events].append(values | {"seq": copied.last_seq, "abridged": abridged})
    for table, values in new.items():
        if values:
            tx.connection.execute(insert(table), values)


def _moved(record: bytes, source: str, seq: int, target: str, new_seq: int) -> bytes:
    """Keys are sorted by length, so `seq` comes before the event and `sessionId` after it."""
    if new_seq != seq:
        record = record.replace(_SEQ + cbor.encode(seq), _SEQ + cbor.encode(new_seq), 1)
    before, _, after = record.rpartition(cbor.encode(source))
    return before + cbor.encode(target) + after
