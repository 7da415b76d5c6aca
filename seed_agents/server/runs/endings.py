"""How a run ends, and what that means for its session, its children and its parent.

All of it happens in one transaction, so there is no moment at which a child has ended and its parent
does not know.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Row

from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.runs import FINAL_RUN_STATUSES
from seed_agents.server.runs import approvals, calls, children, plans, queue, waits
from seed_agents.server.store import runs, spans
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import present
from seed_agents.server.triggers import completions


@dataclass(frozen=True)
class Unfinished:
    """The part of a reply that had been streamed when someone pressed Stop."""

    rounds: int
    message: JsonMap


def succeed(tx: Transaction, run: Row, output: Any, **values: Any) -> None:
    _finish(tx, run, "idle", status="succeeded", output=output, **values)


def fail(tx: Transaction, run: Row, error: JsonMap, **values: Any) -> None:
    _finish(tx, run, "error", status="failed", error=error, **values)


def fail_if_executing(tx: Transaction, run_id: str, error: JsonMap) -> None:
    with suppress(queue.RunOver):
        fail(tx, queue.executing(tx, run_id), error)


def continue_as_new(tx: Transaction, run: Row, argument: Any) -> None:
    """End a script, and start it again in a run that its parent waits for in its place."""
    _cancel_awaited(tx, run)
    _end(tx, run, status="succeeded")
    children.start_successor(tx, run, argument)


def cancel(tx: Transaction, replies: Mapping[str, Unfinished], **equal: str) -> bool:
    """Cancel the runs whose columns match, and everything below them. False if none of it was live.

    `replies` are those being streamed, by run id.
    """
    doomed = runs.live_from(tx, **equal)
    for run in doomed:
        # If the count has moved on, the whole reply was stored just ahead of this transaction.
        if (reply := replies.get(run.id)) and reply.rounds == run.rounds:
            runs.change_to(tx, run.id, reply_event_id=calls.record(tx, run, reply.message))
    doomed_ids = {run.id for run in doomed}
    for ended in _cancel_all(tx, doomed):
        if ended.parent_run_id not in doomed_ids:
            _report(tx, ended)
    return bool(doomed)


def _finish(tx: Transaction, run: Row, session_status: str, **values: Any) -> None:
    _cancel_awaited(tx, run)
    ended = _end(tx, run, **values)
    if run.session_id:
        if ended.error:
            calls.record(tx, run, {"type": "error", "message": ended.error["message"]})
        queue.move_on(tx, run.session_id, session_status)
    _report(tx, ended)


def _report(tx: Transaction, ended: Row) -> None:
    _tell_parent(tx, ended)
    completions.run_ended(tx, ended)


def _cancel_awaited(tx: Transaction, run: Row) -> None:
    """Nobody is left to read their results. A detached child goes on."""
    if run.child_run_count:
        for child in runs.live_children(tx, run.id):
            if calls.awaits(run, child):
                _cancel_all(tx, runs.live_from(tx, id=child.id))


def _cancel_all(tx: Transaction, doomed: Sequence[Row]) -> list[Row]:
    for run in doomed:
        spans.end_under_way(tx, run, "tool", "canceled")
    ended = [_end(tx, run, status="canceled") for run in doomed]
    # Only now, or a queue would start a run that is about to be canceled.
    for session_id in {run.session_id for run in doomed} - {None}:
        queue.move_on(tx, session_id)
    return ended


def _end(tx: Transaction, run: Row, **values: Any) -> Row:
    if run.kind == "workflow":
        # Unlike a model's plan, a script's cannot be taken up again.
        plans.skip_the_rest(tx, run, failed="error" in values)
    approvals.withdraw_all(tx, run)
    ended = waits.leave(tx, run, finished_at=tx.now, open_calls=[], **values)
    # Providers reject a history in which a call has no result.
    for call in run.open_calls:
        calls.record_result(tx, run, call, calls.interrupted("the turn ended before this call returned."))
    return ended


def _tell_parent(tx: Transaction, child: Row) -> None:
    parent = child.parent_run_id and runs.find(tx, child.parent_run_id)
    if not parent:
        return
    if parent.kind == "agent":
        plans.settle(tx, parent, child.plan_step_id)
        if calls.awaits(parent, child):
            _answer_call(tx, parent, child)
    elif parent.status not in FINAL_RUN_STATUSES:
        children.start_those_held(tx, parent)
        waits.wake(tx, parent)


def _answer_call(tx: Transaction, parent: Row, child: Row) -> None:
    output = present(
        status=child.status,
        runId=child.id,
        sessionId=child.session_id,
        output=child.output if child.status == "succeeded" else None,
        error=child.error,
        unmetObligations=child.unmet_obligations,
    )
    meta = {"durationMs": child.finished_at - child.created_at}
    parent = calls.close(tx, parent, child.parent_tool_call_id, {"output": output, "meta": meta})
    if parent.status == "waiting":
        waits.go_on_if_able(tx, parent)
