"""Asking a person before a call runs, and taking their answer.

A run's `approvals` lists its calls that wait. An answer is only recorded here: the run is woken, and runs
the call or reports the denial itself.
"""

import logging
from typing import Annotated

from pydantic import Field, TypeAdapter, ValidationError
from sqlalchemy import Row

from seed_agents.server.runs import waits
from seed_agents.server.store import approvals, runs, sessions
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import present
from seed_agents.server.teams import roster
from seed_agents.server.tools.asking import MustAsk

logger = logging.getLogger(__name__)

DEFAULT_SECONDS = 300
_SECONDS = TypeAdapter(Annotated[float, Field(gt=0, le=365 * 24 * 3600)])
NO_ANSWER = "Nobody answered in time."
RUN_ENDED = "The run ended first."


def ask(tx: Transaction, run: Row, call: MustAsk, call_seq: int | None = None) -> Row:
    # No limit, unless someone who cannot answer on the site is waiting for the reply.
    expires_at = tx.now + round(_seconds_to_answer(tx, run) * 1000) if run.channel or run.visitor else None
    approval = approvals.create(
        tx, run, call_seq=call_seq, tool=call.tool, input=call.input, expires_at=expires_at
    )
    shown = present(id=approval.id, tool=call.tool, input=call.input, expiresAt=expires_at)
    waits.change(tx, run, approvals=[*(run.approvals or ()), shown])
    return approval


def decide(
    tx: Transaction, approval_id: str, *, approve: bool, by: str | None, reason: str | None = None
) -> bool:
    """False if the call no longer waits. The caller has checked that `by` may answer."""
    found = approvals.find(tx, approval_id)
    if not (run := found and runs.find(tx, found.run_id)):
        return False
    if in_time := is_open(tx, approval_id):
        # Woken first, or for a moment its session would read as at rest with a call still open.
        waits.wake(tx, run)
        status = approvals.APPROVED if approve else approvals.DENIED
        _settle(tx, runs.get(tx, run.id), approval_id, status, by, reason)
    return in_time


def is_open(tx: Transaction, approval_id: str) -> bool:
    return current(tx, approvals.get(tx, approval_id)).status == approvals.PENDING


def current(tx: Transaction, approval: Row) -> Row:
    """The approval, denied by now if its time has run out. Its run wakes at that time by itself."""
    if approval.status == approvals.PENDING and approval.expires_at and approval.expires_at <= tx.now:
        return _settle(tx, runs.get(tx, approval.run_id), approval.id, approvals.DENIED, None, NO_ANSWER)
    return approval


def withdraw_all(tx: Transaction, run: Row) -> None:
    for waiting in run.approvals or ():
        _settle(tx, runs.get(tx, run.id), waiting["id"], approvals.DENIED, None, RUN_ENDED)


def denial(approval: Row) -> str:
    """What the model or the script is told."""
    why = approval.reason or "The person who was asked denied it."
    return (
        f"{approval.tool} needs approval, and did not run. {why} "
        "Do not try it again or get the same effect another way, unless you are asked to."
    )


def _seconds_to_answer(tx: Transaction, run: Row) -> float:
    home = sessions.get(tx, run.home_session_id) if run.home_session_id else run
    given = roster.around(tx, home).setting("approvals", "timeoutSec")
    try:
        return DEFAULT_SECONDS if given is None else _SECONDS.validate_python(given)
    except ValidationError:
        logger.warning("approvals.timeoutSec must be seconds, above 0 and up to a year. It is ignored.")
        return DEFAULT_SECONDS


def _settle(
    tx: Transaction, run: Row, approval_id: str, status: str, by: str | None, reason: str | None
) -> Row:
    approval = approvals.settle(tx, approval_id, status=status, decided_by=by, reason=reason)
    waits.change(tx, run, approvals=[each for each in run.approvals if each["id"] != approval_id] or None)
    tx.after_commit(logger.info, "%s in run %s: %s by %s.", approval.tool, run.id, status, by or "nobody")
    return approval
