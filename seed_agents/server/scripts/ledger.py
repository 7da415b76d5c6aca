"""A script's writes. Each is one transaction with the journal entries that describe it."""

from collections.abc import Iterator, Sequence
from typing import assert_never
from uuid import uuid4

from sqlalchemy import Row

from seed_agents.protocol import cbor
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.server.runs import approvals, calls, children, endings, plans, waits
from seed_agents.server.runs.queue import executing
from seed_agents.server.scripts import limits, signals
from seed_agents.server.scripts import messages as m
from seed_agents.server.scripts.checklist import Checklist
from seed_agents.server.scripts.limits import ScriptFailure
from seed_agents.server.scripts.pending import Pending, deadline_of
from seed_agents.server.scripts.replay import Replay
from seed_agents.server.store import feed, journal, runs
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import present
from seed_agents.server.tools.context import ToolError

# Other writers wait for each transaction, so a flood of calls is recorded in several.
CALLS_AT_A_TIME = 25
PASSING_STATUSES = (429, 502, 503, 504)
CHILD_CANCELED = {"code": "canceled", "message": "The subagent was canceled."}
INTERRUPTED = {"code": "interrupted", "message": calls.interrupted(calls.CUT_OFF)["error"], "retryable": True}


def read(tx: Transaction, run_id: str, replay: Replay) -> None:
    replay.read([cbor.decode(row.entry) for row in journal.between(tx, run_id, replay.seq)])


def advance(tx: Transaction, run_id: str, replay: Replay, held: dict[int, Row], *, may_park: bool) -> bool:
    """Record the script's new calls and whatever has ended, and read them into `replay`.

    Calls that have had their answer are taken out of `held`.

    Returns True if there was nothing new and the run is now parked. Writes take turns, so
    news is either seen here or finds the run waiting.
    """
    run, known = executing(tx, run_id), replay.seq
    read(tx, run_id, replay)
    if entries := [*_ended(tx, run, Pending(replay.open)), *_new_calls(tx, run, replay)]:
        _record(tx, run, entries)
        read(tx, run_id, replay)
    answered = [seq for seq, approval in held.items() if not approvals.is_open(tx, approval.id)]
    for call_seq in answered:
        del held[call_seq]
    if parks := may_park and replay.seq == known and not answered:
        waits.park(tx, run, Pending(replay.open, held.values()).wait(signals.open_waits(tx, run_id)))
    return parks


def record_result(tx: Transaction, run_id: str, entry: JsonMap) -> None:
    _record(tx, executing(tx, run_id), [entry])


def result_entry(call_seq: int, *, output: object = None, error: JsonMap | None = None) -> JsonMap:
    status = "failed" if error else "succeeded"
    return present(kind="result", callSeq=call_seq, status=status, output=output, error=error)


def error_of(refusal: Refusal) -> JsonMap:
    retryable = refusal.status in PASSING_STATUSES
    return {"code": "tool-error", "message": refusal.message, "retryable": retryable}


def finish(tx: Transaction, run_id: str, outcome: m.Outcome) -> None:
    run = executing(tx, run_id)
    if outcome.error:
        endings.fail(tx, run, outcome.error.to_wire())
    elif outcome.continued:
        endings.continue_as_new(tx, run, outcome.output)
    else:
        endings.succeed(tx, run, outcome.output)


def _record(tx: Transaction, run: Row, entries: Sequence[JsonMap]) -> None:
    length, size = journal.append(tx, run, entries)
    if any(map(signals.is_for_activity, entries)):
        feed.add_listener(tx, run.id)
    if length > limits.JOURNAL_ENTRIES or size > limits.JOURNAL_BYTES:
        raise ScriptFailure("journal-cap", limits.JOURNAL_FULL)


def _ended(tx: Transaction, run: Row, pending: Pending) -> list[JsonMap]:
    """In the order in which they happened, which decides races that ended while the run was parked."""
    ended: list[tuple[int, JsonMap]] = []
    for entry in pending.timed:
        if (deadline := deadline_of(entry)) <= tx.now:
            fired = {"kind": "fired", "callSeq": entry["callSeq"]}
            ended.append((deadline, fired if entry["kind"] == "timer" else signals.event_entry(entry)))
    live = runs.live_child_ids(tx, run.id) if pending.children else set()
    for child_id, call_seq in pending.children.items():
        if child_id in live:
            continue
        # A child whose chat has been deleted has no row.
        child = runs.find(tx, child_id)
        if child and child.status == "succeeded":
            entry = result_entry(call_seq, output=child.output)
        else:
            entry = result_entry(call_seq, error=child.error if child and child.error else CHILD_CANCELED)
        ended.append((child.finished_at if child else tx.now, entry))
    return [entry for _, entry in sorted(ended, key=lambda each: each[0])]


def _new_calls(tx: Transaction, run: Row, replay: Replay) -> Iterator[JsonMap]:
    checklist = Checklist(run.plan)
    for call_seq, effect in enumerate(replay.unrecorded[:CALLS_AT_A_TIME], replay.last_call_seq + 1):
        entry = {"callSeq": call_seq, "key": effect.key}
        try:
            yield entry | _begin(tx, run, effect, checklist, call_seq)
        except ToolError as refusal:
            assert isinstance(effect, m.Delegate)
            yield entry | {"kind": "call", "op": "agent", "input": effect.input}
            yield result_entry(call_seq, error=error_of(refusal))
    if checklist.changed:
        plans.set_plan(tx, run, checklist.plan)


def _begin(tx: Transaction, run: Row, effect: m.Effect, checklist: Checklist, call_seq: int) -> JsonMap:
    match effect:
        case m.CallTool(tool=tool, description=description):
            return present(kind="call", op="tool", tool=tool, input=effect.input, description=description)
        case m.Delegate():
            child = children.spawn_model(tx, run, effect.input, step=effect.step and effect.step.to_wire())
            return {"kind": "call", "op": "agent", "input": effect.input, "childRunId": child.id}
        case m.Sleep():
            return {"kind": "timer", "wakeAt": tx.now + effect.ms}
        case m.Wait(match=match, label=label):
            timeout_at = None if effect.timeout_ms is None else tx.now + effect.timeout_ms
            return present(kind="wait", waitId=str(uuid4()), match=match, timeoutAt=timeout_at, label=label)
        case m.Now():
            return {"kind": "now", "value": tx.now}
        case m.Log():
            return present(kind="log", level=effect.level, message=effect.message, data=effect.data)
        case m.Step(step_id=step_id, label=label):
            if effect.phase == "start":
                step_id = checklist.start(label, f"step-{call_seq}")
            else:
                checklist.end(step_id, effect.ok)
            return present(kind="step", stepId=step_id, label=label, phase=effect.phase, ok=effect.ok)
        case m.SetPlan():
            plan = effect.plan.to_wire()
            checklist.replace(plan)
            return {"kind": "plan", "plan": plan}
        case _:
            assert_never(effect)
