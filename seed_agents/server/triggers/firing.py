"""The one way that a trigger fires, whatever its source."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import uuid4

from sqlalchemy import Row

from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.server.store import firings, runs, triggers
from seed_agents.server.store.database import Transaction
from seed_agents.server.triggers import continuations

MOST_A_MINUTE = 120


@dataclass(frozen=True)
class Occurrence:
    key: str
    summary: str
    event: JsonMap
    chain: Sequence[str] = ()
    """The triggers whose work led to it, in order."""
    origin: JsonMap = field(default_factory=dict)
    """For an event on the Seed network: the firing's `author`, `thread` and `stranger`."""
    cause: Row | None = None
    """The run whose end it is."""


class HeldBack(Refusal):
    """The trigger has fired too often, or its owner is full or no longer admitted."""


def fire(tx: Transaction, trigger: Row, occurrence: Occurrence) -> bool:
    """False if the key has fired this trigger before. `HeldBack` is raised before anything is written.

    The record and the work that it starts are committed together, so a crash leaves both or neither.
    """
    if firings.with_key(tx, trigger.id, occurrence.key):
        return False
    if firings.count_of(tx, trigger.id, tx.now - 60_000) >= MOST_A_MINUTE:
        raise HeldBack(f"A trigger can fire at most {MOST_A_MINUTE} times a minute.", 429)
    try:
        tx.vet(tx, trigger.account)
    except Refusal as refusal:
        raise HeldBack(refusal.message, refusal.status) from None
    firing = firings.create(
        tx,
        id=str(uuid4()),
        trigger_id=trigger.id,
        activity_key=occurrence.key,
        activity_summary=occurrence.summary,
        activity=occurrence.event,
        status="created",
        **occurrence.origin,
    )
    outcome = continuations.carry_out(tx, trigger, firing, [*occurrence.chain, trigger.id])
    if occurrence.cause and (run_id := outcome.get("run_id")):
        keep_channel(tx, occurrence.cause, run_id, trigger)
    firings.change_to(tx, firing.id, **outcome)
    triggers.change_to(tx, trigger.id, last_fired_at=tx.now, last_error=outcome.get("error"))
    return True


def keep_channel(tx: Transaction, cause: Row, run_id: str, trigger: Row) -> None:
    """What a channel's turn sets off asks first, as that turn did."""
    if cause.channel:
        runs.change_to(tx, run_id, **runs.handed_down(cause, trigger.agent_id))


def fire_or_skip(tx: Transaction, trigger: Row, occurrence: Occurrence) -> None:
    """For an event that nobody can be asked to send again."""
    try:
        fire(tx, trigger, occurrence)
    except HeldBack as refusal:
        skip(tx, trigger, occurrence, refusal.message)


def skip(tx: Transaction, trigger: Row, occurrence: Occurrence, reason: str) -> None:
    triggers.change_to(tx, trigger.id, last_error=f"Skipped: {occurrence.summary}. {reason}")
