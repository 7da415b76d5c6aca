"""Parking and waking. A parked run is only a row: it holds no task and no place in its session's queue."""

from sqlalchemy import Row

from seed_agents.protocol.model import JsonMap
from seed_agents.server.runs import queue
from seed_agents.server.store import questions, runs, spans
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import present

BUDGET_PAUSE = "budget-pause"


def park(tx: Transaction, run: Row, wait: JsonMap) -> None:
    """Also changes what a parked run waits for. Whatever the reason, it wakes at `wakeAt`."""
    change(tx, run, status="waiting", wait=wait, wake_at=wait.get("wakeAt"))
    if run.session_id and run.status != "waiting":
        queue.move_on(tx, run.session_id)


def park_on_calls(tx: Transaction, run: Row) -> None:
    """For a model's run. A root shows its tree's budget pause, as that is where people look."""
    pause = (run.budget or {}).get("label")
    usual = questions.APPROVAL if run.approvals else "children"
    wait = present(
        reason=BUDGET_PAUSE if pause else usual,
        label=pause,
        pendingChildren=sum("delegated" in call for call in run.open_calls) or None,
        wakeAt=min((each["expiresAt"] for each in run.approvals or () if "expiresAt" in each), default=None),
    )
    park(tx, run, wait)


def go_on_if_able(tx: Transaction, run: Row) -> None:
    """For a parked run, one of whose reasons to wait has gone."""
    has_children = any("delegated" in call for call in run.open_calls)
    (park_on_calls if has_children or run.approvals else wake)(tx, run)


def wake(tx: Transaction, run: Row) -> None:
    """Does nothing unless the run is waiting."""
    if run.status != "waiting":
        return
    woken = leave(tx, run, status="queued")
    if run.session_id:
        queue.move_on(tx, run.session_id)
    else:
        queue.claim(tx, woken)


def wake_those_due(tx: Transaction) -> None:
    for run in runs.due(tx):
        wake(tx, run)


def leave(tx: Transaction, run: Row, **values: object) -> Row:
    """Change a run's status, ending its wait if it has one."""
    return change(tx, run, wait=None, wake_at=None, **values)


def change(tx: Transaction, run: Row, **values: object) -> Row:
    """Change a run, and have its sessions say whether it needs a person."""
    changed = runs.change_to(tx, run.id, **values)
    if run.wait and run.wait["reason"] != (changed.wait or {}).get("reason"):
        spans.end_under_way(tx, run, "wait", "canceled" if changed.status == "canceled" else "done")
    if _needs_a_person(changed):
        questions.ask(tx, run)
    elif _needs_a_person(run):
        questions.withdraw(tx, run)
    return changed


def _needs_a_person(run: Row) -> bool:
    wait = run.wait or {}
    return bool(run.approvals or wait.get("reason") == BUDGET_PAUSE or wait.get("answerWith"))
