"""Parking and waking. A parked run is only a row: it holds no task and no place in its session's queue."""

from sqlalchemy import Row

from seed_agents.protocol.model import JsonMap
from seed_agents.server.runs import queue
from seed_agents.server.store import questions, runs
from seed_agents.server.store.database import Transaction

BUDGET_PAUSE = "budget-pause"


def park(tx: Transaction, run: Row, wait: JsonMap) -> None:
    """Also changes what a parked run waits for. Whatever the reason, it wakes at `wakeAt`."""
    runs.change_to(tx, run.id, status="waiting", wait=wait, wake_at=wait.get("wakeAt"))
    if _is_for_a_person(wait):
        questions.ask(tx, run)
    elif _is_for_a_person(run.wait):
        questions.withdraw(tx, run)
    if run.session_id and run.status != "waiting":
        queue.move_on(tx, run.session_id)


def park_on_children(tx: Transaction, run: Row) -> None:
    """For a model's run. A root shows its tree's budget pause, as that is where people look."""
    pause = (run.budget or {}).get("label")
    reason = {"reason": BUDGET_PAUSE, "label": pause} if pause else {"reason": "children"}
    park(tx, run, reason | {"pendingChildren": len(run.open_calls)})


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
    changed = runs.change_to(tx, run.id, wait=None, wake_at=None, **values)
    if _is_for_a_person(run.wait):
        questions.withdraw(tx, run)
    return changed


def _is_for_a_person(wait: JsonMap | None) -> bool:
    return bool(wait and (wait["reason"] == BUDGET_PAUSE or wait.get("answerWith")))
