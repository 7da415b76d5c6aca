"""Subagents are sessions that were opened for one run, by `delegate` or by a spawn."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Row, select, tuple_

from seed_agents.protocol import cbor
from seed_agents.protocol.teams import SubagentCursor
from seed_agents.server.store import events
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import clamp
from seed_agents.server.store.runs import LIVE
from seed_agents.server.store.tables import SESSION_IS_KEPT, runs, sessions

RECENT_EVENTS = 6


def page(
    tx: Transaction, account: str, limit: int, cursor: SubagentCursor | None, *where: ColumnElement[Any]
) -> Sequence[Row]:
    """Their sessions, newest first."""
    age = (sessions.c.created_at, sessions.c.id)
    query = (
        select(sessions)
        .filter_by(account=account)
        .where(sessions.c.run_id.is_not(None), SESSION_IS_KEPT, *where)
    )
    if cursor:
        query = query.where(tuple_(*age) < (clamp(cursor.created_before, 2**53), cursor.id_before))
    return tx.all(query.order_by(*(column.desc() for column in age)).limit(limit))


def spawned_and_live(tx: Transaction, account: str) -> Sequence[Row]:
    query = select(sessions).join(runs, runs.c.session_id == sessions.c.id).where(runs.c.status.in_(LIVE))
    return tx.all(
        query.where(runs.c.account == account, runs.c.origin == "system", runs.c.id == sessions.c.run_id)
    )


def task_of(tx: Transaction, session_id: str) -> str:
    return events.decoded(tx, session_id, 1, 1)[0]["event"]["content"]


def last_line(tx: Transaction, session: Row) -> str | None:
    """The end of what it last said, or the tool that it last turned to."""
    after = max(1, session.last_seq - RECENT_EVENTS)
    for record in reversed(events.between(tx, session.id, after, session.last_seq + 1, whole=False)):
        match cbor.decode(record)["event"]:
            case {"type": "message", "role": "assistant", "content": str(text)} if text.strip():
                return text.strip().splitlines()[-1]
            case {"type": "tool_call", "name": "call", "input": {"tool": str(name)}} | {
                "type": "tool_call",
                "name": str(name),
            }:
                return f"Using {name}"
    return None
