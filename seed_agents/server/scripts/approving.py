"""Approvals for a script's calls. They are kept beside the journal, so a replay finds the same answer."""

from sqlalchemy import Row

from seed_agents.protocol import cbor
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.tools.work import DELEGATE
from seed_agents.server.runs import approvals, endings, waits
from seed_agents.server.runs.queue import executing
from seed_agents.server.store import agents, journal, runs
from seed_agents.server.store import approvals as stored
from seed_agents.server.store.database import Transaction
from seed_agents.server.tools.asking import MustAsk, names_asked_for

OWN_START = 0
"""The `call_seq` under which a script's child waits for leave to begin."""


def ask(tx: Transaction, run_id: str, call_seq: int, call: MustAsk) -> Row:
    return approvals.ask(tx, executing(tx, run_id), call, call_seq)


def take_answer(tx: Transaction, run_id: str, call_seq: int) -> Row | None:
    """The call's approval, if it has one. `used` is whether an earlier pass had begun the call."""
    executing(tx, run_id)
    if approval := stored.of_call(tx, run_id, call_seq):
        approval = approvals.current(tx, approval)
        if approval.status == stored.APPROVED:
            stored.mark_used(tx, approval.id)
    return approval


def error_of(approval: Row) -> JsonMap:
    return {"code": "denied", "message": approvals.denial(approval), "retryable": False}


def may_begin(tx: Transaction, child_id: str) -> bool:
    """`ctx.delegate` makes its child at once, so it is the child that waits. False if it parked or ended."""
    child = executing(tx, child_id)
    approval = take_answer(tx, child_id, OWN_START)
    if approval is None and (call := _call_to_ask_for(tx, child)):
        approval = approvals.ask(tx, child, call, OWN_START)
    if approval is None or approval.status == stored.APPROVED:
        return True
    child = runs.get(tx, child_id)
    if approval.status == stored.PENDING:
        waits.park_on_calls(tx, child)
    else:
        endings.fail(tx, child, error_of(approval))
    return False


def _call_to_ask_for(tx: Transaction, child: Row) -> MustAsk | None:
    script = runs.get(tx, child.parent_run_id)
    if DELEGATE.name in names_asked_for(tx, agents.of(tx, script), script):
        for row in journal.of_kinds(tx, script.id, ("call",)):
            if (entry := cbor.decode(row.entry)).get("childRunId") == child.id:
                return MustAsk(DELEGATE.name, entry["input"])
    return None
