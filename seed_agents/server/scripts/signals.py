"""Waits for events, and the signals that answer them."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import Row

from seed_agents.protocol import cbor
from seed_agents.protocol.model import JsonMap
from seed_agents.server.store import journal
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import present

ANY_SIGNAL = "answer"


def open_waits(tx: Transaction, run_id: str) -> list[JsonMap]:
    return [wait for _, wait in dated_waits(tx, run_id)]


def dated_waits(tx: Transaction, run_id: str) -> list[tuple[int, JsonMap]]:
    """The open waits and when each began, in the order in which they are answered.

    The latest come first, because an earlier one may be the forgotten loser of a `Promise.race`.
    Waits that were opened together keep the script's order.
    """
    waits: dict[int, tuple[int, JsonMap]] = {}
    for row in journal.of_kinds(tx, run_id, ("wait", "event")):
        entry = cbor.decode(row.entry)
        if row.kind == "wait":
            waits[entry["callSeq"]] = row.created_at, entry
        else:
            del waits[entry["callSeq"]]
    return sorted(waits.values(), key=lambda wait: -wait[0])


def is_for_activity(entry: JsonMap) -> bool:
    return entry["kind"] == "wait" and answer_with(entry) is None


def answer_with(wait: JsonMap) -> str | None:
    """The signal to send. None if the wait is for activity, which no signal answers."""
    return wait["match"].get("signal") if wait["match"] else ANY_SIGNAL


def event_entry(wait: JsonMap, delivery: JsonMap | None = None) -> JsonMap:
    """Without a delivery, the wait has timed out."""
    return present(kind="event", callSeq=wait["callSeq"], waitId=wait["waitId"], delivery=delivery)


def deliver(tx: Transaction, run: Row, signal: str, payload: Any, *, source: str = "signal") -> bool:
    """Journal the signal as the outcome of one wait, whatever else the script is doing."""
    if wait := _listener(open_waits(tx, run.id), signal, tx.now):
        journal.append(tx, run, [event_entry(wait, present(source=source, signal=signal, payload=payload))])
    return wait is not None


def _listener(waits: Iterable[JsonMap], signal: str, now: int) -> JsonMap | None:
    in_time = [wait for wait in waits if wait.get("timeoutAt", now) >= now]
    by_name = [wait for wait in in_time if wait["match"].get("signal") == signal]
    return next(iter(by_name or [wait for wait in in_time if not wait["match"]]), None)
