"""Keeps `waiting_on_person` true on the session of a waiting run, and on every session above it.

A trigger's script has no session, so its trigger is announced instead.
"""

from collections.abc import Iterable

from sqlalchemy import Row, bindparam, delete, insert, select

from seed_agents.protocol.model import JsonMap
from seed_agents.server.store import firings, runs, sessions, tables, triggers
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import present
from seed_agents.server.store.tables import questions

APPROVAL = "approval"

_REMOVE = delete(questions).filter_by(run_id=bindparam("id")).returning(questions.c.session_id)
_FOREMOST = (
    select(tables.runs.c.id, tables.runs.c.wait, tables.runs.c.approvals)
    .join(questions)
    .where(questions.c.session_id == bindparam("id"))
    .order_by(tables.runs.c.created_at, tables.runs.c.depth, tables.runs.c.position)
    .limit(1)
)


def ask(tx: Transaction, run: Row) -> None:
    tx.all(_REMOVE, id=run.id)
    session_ids = {each.home_session_id for each in (run, *runs.ancestors(tx, run))} - {None}
    for session_id in session_ids:
        tx.execute(insert(questions), run_id=run.id, session_id=session_id)
    _refresh(tx, session_ids)
    _announce_trigger(tx, run)


def withdraw(tx: Transaction, run: Row) -> None:
    _refresh(tx, [row.session_id for row in tx.all(_REMOVE, id=run.id)])
    _announce_trigger(tx, run)


def question_of(run: Row) -> JsonMap:
    if run.approvals:
        return {"runId": run.id, "reason": APPROVAL, "label": f"Approve {run.approvals[0]['tool']}?"}
    return present(runId=run.id, reason=run.wait["reason"], label=run.wait.get("label"))


def _announce_trigger(tx: Transaction, run: Row) -> None:
    firing = firings.that_started(tx, run.root_run_id)
    if firing and firing.status == "running" and (trigger := triggers.find(tx, firing.trigger_id)):
        triggers.announce(tx, trigger)


def _refresh(tx: Transaction, session_ids: Iterable[str]) -> None:
    for session_id in session_ids:
        run = tx.first(_FOREMOST, id=session_id)
        waiting = run and question_of(run)
        if sessions.get(tx, session_id).waiting_on_person != waiting:
            sessions.change_to(tx, session_id, waiting_on_person=waiting)
