"""Each time a trigger fired. A row is written in the transaction that carries the firing out."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Row, bindparam, func, insert, select, update

from seed_agents.protocol.triggers import Firing
from seed_agents.server.store import runs as run_store
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import wire_form
from seed_agents.server.store.tables import runs, sessions
from seed_agents.server.store.trigger_tables import firings

_OF_TRIGGER = firings.c.trigger_id == bindparam("trigger_id")
_NEWEST = firings.c.created_at.desc()
_BY_KEY = select(firings).where(_OF_TRIGGER).filter_by(activity_key=bindparam("key"))
_BY_RUN = select(firings).filter_by(run_id=bindparam("run_id"))
_COUNT_SINCE = select(func.count()).where(_OF_TRIGGER, firings.c.created_at > bindparam("since"))

info = wire_form(firings, Firing)


def find(tx: Transaction, firing_id: str) -> Row | None:
    return tx.first(select(firings).filter_by(id=firing_id))


def with_key(tx: Transaction, trigger_id: str, key: str) -> Row | None:
    return tx.first(_BY_KEY, trigger_id=trigger_id, key=key)


def that_started(tx: Transaction, root_run_id: str) -> Row | None:
    return tx.first(_BY_RUN, run_id=root_run_id)


def count_of(tx: Transaction, trigger_id: str, since: int = 0, **equal: object) -> int:
    alike = _COUNT_SINCE.where(*(firings.c[name] == value for name, value in equal.items()))
    return tx.one(alike, trigger_id=trigger_id, since=since)[0]


def newest(tx: Transaction, trigger_id: str, limit: int) -> Sequence[Row]:
    return tx.all(select(firings).where(_OF_TRIGGER).order_by(_NEWEST).limit(limit), trigger_id=trigger_id)


def newest_sessions(tx: Transaction, trigger_id: str, limit: int) -> Sequence[Row]:
    started = select(sessions).join(firings, firings.c.session_id == sessions.c.id).where(_OF_TRIGGER)
    return tx.all(started.order_by(_NEWEST).limit(limit), trigger_id=trigger_id)


def live_without_a_chat(tx: Transaction, trigger_id: str) -> Sequence[Row]:
    """The tool calls and scripts that the trigger started, and that have not ended."""
    started = select(runs).join(firings, firings.c.run_id == runs.c.root_run_id).where(_OF_TRIGGER)
    live = started.where(runs.c.home_session_id.is_(None), runs.c.status.in_(run_store.LIVE))
    return tx.all(live, trigger_id=trigger_id)


def create(tx: Transaction, **values: Any) -> Row:
    return tx.one(insert(firings).returning(firings), created_at=tx.now, **values)


def count_reply(tx: Transaction, firing_id: str) -> Row | None:
    more = update(firings).filter_by(id=firing_id).values(replies=func.coalesce(firings.c.replies, 0) + 1)
    return tx.first(more.returning(firings))


def change_to(tx: Transaction, firing_id: str, **values: Any) -> None:
    tx.execute(update(firings).filter_by(id=firing_id), **values)
