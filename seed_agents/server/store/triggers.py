"""Triggers. The `triggers` package decides how they change."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Row, bindparam, delete, func, insert, select, update

from seed_agents.protocol.triggers import TriggerInfo
from seed_agents.server.live.hub import hint
from seed_agents.server.store import firings
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import wire_form
from seed_agents.server.store.trigger_tables import triggers

_FIND = select(triggers).filter_by(id=bindparam("id"))
_OLDEST_FIRST = select(triggers).order_by(triggers.c.created_at, triggers.c.id)
_LISTENING = _OLDEST_FIRST.filter_by(
    account=bindparam("account"), source_type=bindparam("type"), enabled=True
)
_UPDATE = update(triggers).filter_by(id=bindparam("trigger_id")).returning(triggers)

info = wire_form(triggers, TriggerInfo)


def find(tx: Transaction, trigger_id: str) -> Row | None:
    return tx.first(_FIND, id=trigger_id)


def behind(tx: Transaction, run: Row) -> Row:
    """What stands in for the chat of a run that has none: its trigger or, failing that, the run itself."""
    firing = firings.that_started(tx, run.root_run_id)
    return (firing and find(tx, firing.trigger_id)) or run


def of_agent(tx: Transaction, agent_id: str) -> Sequence[Row]:
    return tx.all(_OLDEST_FIRST.filter_by(agent_id=agent_id))


def listening(tx: Transaction, account: str, source_type: str) -> Sequence[Row]:
    return tx.all(_LISTENING, account=account, type=source_type)


def on_the_feed(tx: Transaction) -> Sequence[Row]:
    return tx.all(_OLDEST_FIRST.where(triggers.c.listening_since.is_not(None)))


def with_error(tx: Transaction, start: str) -> Sequence[Row]:
    return tx.all(select(triggers).where(triggers.c.last_error.startswith(start)))


def earliest_listener(tx: Transaction) -> int | None:
    return tx.one(select(func.min(triggers.c.listening_since)))[0]


def due(tx: Transaction, limit: int) -> Sequence[Row]:
    come = select(triggers).where(triggers.c.next_fire_at <= tx.now)
    return tx.all(come.order_by(triggers.c.next_fire_at).limit(limit))


def soonest(tx: Transaction) -> int | None:
    return tx.one(select(func.min(triggers.c.next_fire_at)))[0]


def create(tx: Transaction, agent: Row, **values: Any) -> Row:
    owner = {"account": agent.account, "agent_id": agent.id}
    stamps = {"created_at": tx.now, "updated_at": tx.now}
    trigger = tx.one(insert(triggers).returning(triggers), **owner, **stamps, **values)
    announce(tx, trigger, "trigger-created")
    return trigger


def change_to(tx: Transaction, trigger_id: str, **values: Any) -> Row:
    trigger = tx.one(_UPDATE, trigger_id=trigger_id, **values)
    announce(tx, trigger)
    return trigger


def remove(tx: Transaction, trigger: Row) -> None:
    """Its firings go with it. The sessions that they started stay."""
    tx.execute(delete(triggers).filter_by(id=trigger.id))
    announce(tx, trigger, "trigger-deleted")


def announce(tx: Transaction, trigger: Row, reason: str = "trigger-updated") -> None:
    tx.publish(hint(trigger.account, reason, trigger.agent_id, triggerId=trigger.id))
