"""Each request for approval, and its answer. `runs.approvals` decides how they change."""

from collections.abc import Sequence
from typing import Any
from uuid import uuid4

from sqlalchemy import Row, bindparam, insert, select, update

from seed_agents.protocol.model import JsonMap
from seed_agents.server.live.hub import Notice
from seed_agents.server.store.approval_tables import approvals
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import present

PENDING, APPROVED, DENIED = "pending", "approved", "denied"
TOPIC = "approvals"
"""Hears when a channel's approval is asked for or settled. No socket can subscribe to it."""

_FIND = select(approvals).filter_by(id=bindparam("id"))
_OF_CALL = select(approvals).filter_by(run_id=bindparam("run_id"), call_seq=bindparam("call_seq"))


def find(tx: Transaction, approval_id: str) -> Row | None:
    return tx.first(_FIND, id=approval_id)


def get(tx: Transaction, approval_id: str) -> Row:
    return tx.one(_FIND, id=approval_id)


def of_call(tx: Transaction, run_id: str, call_seq: int) -> Row | None:
    return tx.first(_OF_CALL, run_id=run_id, call_seq=call_seq)


def pending_in(tx: Transaction, channel: str) -> Sequence[Row]:
    waiting = select(approvals).filter_by(channel=channel, status=PENDING)
    return tx.all(waiting.order_by(approvals.c.created_at))


def create(tx: Transaction, run: Row, **values: Any) -> Row:
    new = {"id": uuid4().hex, "status": PENDING, "used": False, "created_at": tx.now}
    row = tx.one(insert(approvals).returning(approvals), run_id=run.id, channel=run.channel, **new, **values)
    return _announced(tx, row)


def settle(tx: Transaction, approval_id: str, **values: Any) -> Row:
    settled = update(approvals).filter_by(id=approval_id).returning(approvals)
    return _announced(tx, tx.one(settled, decided_at=tx.now, **values))


def mark_used(tx: Transaction, approval_id: str) -> None:
    tx.execute(update(approvals).filter_by(id=approval_id), used=True)


def decision(approval: Row) -> JsonMap:
    return present(status=approval.status, by=approval.decided_by, at=approval.decided_at)


def _announced(tx: Transaction, approval: Row) -> Row:
    if approval.channel:
        frame = {"_": "approval", "key": TOPIC, "id": approval.id, "channel": approval.channel}
        tx.publish(Notice((TOPIC,), frame))
    return approval
