"""A run's tool calls, from the reply that makes them to their results.

An entry of `open_calls` has the call's `id`, `name` and `input`. It gains `started` just before a tool that
must not run twice, and trades its input for `delegated` once a child is working on it. One that has asked
first has the id of its `approval`.
"""

from sqlalchemy import Row

from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.tools.work import PLAN
from seed_agents.server.channels import outbox
from seed_agents.server.store import approvals, events, runs
from seed_agents.server.store.database import Transaction

CUT_OFF = "the server restarted while this ran. It may have taken effect, in whole or in part."


def pending(run: Row) -> list[JsonMap]:
    """The calls that the run itself has yet to carry out."""
    return [call for call in run.open_calls if not call.get("delegated")]


def awaits(parent: Row, child: Row) -> bool:
    return parent.kind != "agent" or any(
        call["id"] == child.parent_tool_call_id for call in parent.open_calls
    )


def interrupted(why: str) -> JsonMap:
    return {"error": f"Interrupted: {why}", "meta": {"interrupted": True}}


def is_logged(event: JsonMap) -> bool:
    """A plan shows as a checklist, so its calls and their results are for the model alone."""
    return event.get("name") != PLAN.name


def record(tx: Transaction, run: Row, event: JsonMap, provider_form: bytes | None = None) -> str | None:
    """Returns the event's id, if it is one that people see."""
    outbox.relay(tx, run, event)
    append = events.append if is_logged(event) else events.append_aside
    return append(tx, run.session_id, run.turn, event, provider_form)


def record_result(tx: Transaction, run: Row, call: JsonMap, outcome: JsonMap) -> None:
    if "approval" in call:
        decision = approvals.decision(approvals.get(tx, call["approval"]))
        outcome = outcome | {"meta": outcome.get("meta", {}) | {"approval": decision}}
    record(tx, run, {"type": "tool_result", "toolCallId": call["id"], "name": call["name"], **outcome})


def close(tx: Transaction, run: Row, call_id: str, outcome: JsonMap) -> Row:
    """An outcome has an `output` or an `error`."""
    [call] = (call for call in run.open_calls if call["id"] == call_id)
    record_result(tx, run, call, outcome)
    return runs.change_to(tx, run.id, open_calls=[each for each in run.open_calls if each is not call])
