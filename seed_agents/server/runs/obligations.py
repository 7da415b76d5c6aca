"""What a run owes before it may end: a typed result to its parent, a finished plan to whoever watches."""

from sqlalchemy import Row

from seed_agents.protocol.model import JsonMap
from seed_agents.server.runs import calls, endings, plans
from seed_agents.server.store import events, runs
from seed_agents.server.store.database import Transaction
from seed_agents.server.tools.context import ToolError

MOST_REMINDERS = 3
RESULT_TRIES = 3
TYPED_RESULT = {"kind": "typed-result"}


def take_result(tx: Transaction, run: Row, result: JsonMap) -> JsonMap:
    """The `return_result` verb. The run ends once the reply's other calls have their results."""
    if run.output is not None:
        raise ToolError("You have already returned a result, and that one stands.")
    runs.change_to(tx, run.id, output=result)
    return {"summary": "Returned the result."}


def refuse_result(tx: Transaction, run: Row) -> str:
    """Count a try. Returns a sentence for the model."""
    runs.change_to(tx, run.id, refused_results=run.refused_results + 1)
    return f"That was try {run.refused_results + 1} of {RESULT_TRIES}."


def end_if_decided(tx: Transaction, run: Row) -> bool:
    """End a run whose calls left the model nothing more to do."""
    if run.output is not None:
        endings.succeed(tx, run, run.output, unmet_obligations=_owed(tx, run) or None)
    elif run.refused_results >= RESULT_TRIES:
        _fail(tx, run, f"The result did not fit its schema in {RESULT_TRIES} tries.")
    else:
        return False
    return True


def conclude(tx: Transaction, run: Row, text: str, *, has_tools: bool) -> bool:
    """The model has stopped calling tools. Returns whether it gets another turn, to do what it owes."""
    # What follows a reminder is seldom the whole answer.
    answer = "\n\n".join(part for part in (run.answer, text) if part and part.strip())
    owed = _owed(tx, run)
    if owed and (has_tools or TYPED_RESULT in owed) and run.reminders < MOST_REMINDERS:
        calls.record(tx, run, events.system_note(" ".join(map(_reminder, owed))))
        runs.change_to(tx, run.id, reminders=run.reminders + 1, answer=answer)
        return True
    if TYPED_RESULT in owed:
        _fail(tx, run, f"No result was returned after {MOST_REMINDERS} reminders.")
        return False
    if owed:
        note = f"The turn ended with these steps unfinished: {_quoted(owed[0]['steps'])}."
        calls.record(tx, run, events.system_note(note))
    endings.succeed(tx, run, {"text": answer}, unmet_obligations=owed or None)
    return False


def _fail(tx: Transaction, run: Row, message: str) -> None:
    endings.fail(tx, run, {"code": "output-schema", "message": message}, unmet_obligations=_owed(tx, run))


def _owed(tx: Transaction, run: Row) -> list[JsonMap]:
    owed: list[JsonMap] = [TYPED_RESULT] if run.output_schema is not None and run.output is None else []
    if steps := plans.open_steps(run):
        # A step that a detached child is working on has not been dropped.
        in_hand = {child.plan_step_id for child in runs.live_children(tx, run.id)}
        if labels := [step["label"] for step in steps if step["id"] not in in_hand]:
            owed.append({"kind": "plan", "steps": labels})
    return owed


def _reminder(obligation: JsonMap) -> str:
    if obligation == TYPED_RESULT:
        return "Your result has not arrived: a reply in words is not passed on. Call `return_result` with it."
    return (
        f"The plan still has open steps: {_quoted(obligation['steps'])}. Finish them, or call `plan` to mark "
        "each done, failed or skipped. Skip those that depend on an answer from the person."
    )


def _quoted(labels: list[str]) -> str:
    return ", ".join(f"“{label}”" for label in labels)
