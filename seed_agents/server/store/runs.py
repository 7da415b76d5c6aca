"""Run records. `runs.queue` decides how they change."""

from collections.abc import Sequence
from typing import Any
from uuid import uuid4

from sqlalchemy import Row, bindparam, insert, select, update

from seed_agents.protocol.runs import RunInfo
from seed_agents.server.live.hub import Notice, change
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import wire_form
from seed_agents.server.store.tables import runs, sessions

EXECUTING = ("claimed", "running")
ACTIVE = ("queued", *EXECUTING)
"""The statuses that hold a place in a session's queue. A run that is `waiting` holds none."""

_FIND = select(runs).filter_by(id=bindparam("id"))
_LOCK = _FIND.join(sessions).with_for_update(of=[sessions, runs])
_INSERT = insert(runs).returning(runs)
_UPDATE = update(runs).filter_by(id=bindparam("run_id")).returning(runs)
_ACTIVE = select(runs).where(runs.c.status.in_(ACTIVE))
_QUEUE = _ACTIVE.filter_by(session_id=bindparam("session_id")).order_by(runs.c.turn)

info = wire_form(runs, RunInfo)


def find(tx: Transaction, run_id: str) -> Row | None:
    return tx.first(_FIND, id=run_id)


def lock_with_session(tx: Transaction, run_id: str) -> Row | None:
    return tx.first(_LOCK, id=run_id)


def queue_of(tx: Transaction, session_id: str) -> Sequence[Row]:
    return tx.all(_QUEUE, session_id=session_id)


def active_for_agent(tx: Transaction, agent_id: str) -> Sequence[Row]:
    return tx.all(_ACTIVE.filter_by(agent_id=agent_id))


def executing(tx: Transaction) -> Sequence[Row]:
    return tx.all(select(runs).where(runs.c.status.in_(EXECUTING)))


def tree(tx: Transaction, limit: int | None = None, **equal: str) -> Sequence[Row]:
    return tx.all(select(runs).filter_by(**equal).order_by(runs.c.created_at, runs.c.depth).limit(limit))


def newest_roots(tx: Transaction, limit: int, **equal: str) -> Sequence[Row]:
    recency = runs.c.turn if "session_id" in equal else runs.c.created_at
    return tx.all(select(runs).filter_by(**equal, parent_run_id=None).order_by(recency.desc()).limit(limit))


def create(tx: Transaction, session: Row, **values: Any) -> Row:
    """A root run of the session's model."""
    run_id = str(uuid4())
    run = tx.one(
        _INSERT,
        id=run_id,
        root_run_id=run_id,
        account=session.account,
        agent_id=session.agent_id,
        session_id=session.id,
        home_session_id=session.id,
        depth=0,
        kind="agent",
        origin="user",
        rounds=0,
        open_calls=[],
        created_at=tx.now,
        updated_at=tx.now,
        **values,
    )
    tx.publish(change_notice(run))
    return run


def change_to(tx: Transaction, run_id: str, **values: Any) -> Row:
    run = tx.one(_UPDATE, run_id=run_id, updated_at=tx.now, **values)
    if not RunInfo.model_fields.keys().isdisjoint(values):
        tx.publish(change_notice(run))
    return run


def change_notice(run: Row) -> Notice:
    return change(f"runs/{run.root_run_id}", info(run), f"account/{run.account}")
