"""A run's checklist. Its session shows that of the run that wrote one last."""

from sqlalchemy import Row

from seed_agents.protocol.model import JsonMap
from seed_agents.server.store import runs, sessions
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import present
from seed_agents.server.text import one_line
from seed_agents.server.tools.context import ToolError

OPEN = ("pending", "running")


def write(tx: Transaction, run: Row, arguments: JsonMap) -> JsonMap:
    """The `plan` verb."""
    steps = [
        {"id": one_line(step["id"]), "label": one_line(step["label"]), "status": step["status"]}
        for step in arguments["steps"]
    ]
    if not all(step["id"] and step["label"] for step in steps):
        raise ToolError("Every step needs an id and a label that are not blank.")
    if len({step["id"] for step in steps}) < len(steps):
        raise ToolError("Two steps have the same id. Give each its own.")
    by_runtime = {step["id"] for step in _steps(run) if step.get("resolvedBy")}
    for step in steps:
        if step["id"] in by_runtime and step["status"] == "done":
            step["resolvedBy"] = "runtime"
    title = one_line(arguments.get("title", "")) or (run.plan or {}).get("title")
    left = len(open_steps(set_plan(tx, run, present(title=title, steps=steps))))
    return {"summary": f"Saved the plan. {left} of its {len(steps)} steps are open."}


def set_plan(tx: Transaction, run: Row, plan: JsonMap) -> Row:
    run = _store(tx, run, plan)
    if run.session_id:
        sessions.change_to(tx, run.session_id, plan=run.plan)
    return run


def hand_over(tx: Transaction, giver: Row, taker: Row) -> Row:
    """Let a new run go on with an unfinished plan."""
    return set_plan(tx, taker, giver.plan) if open_steps(giver) else taker


def skip_the_rest(tx: Transaction, run: Row, *, failed: bool = False) -> None:
    """If the run has `failed`, so have the steps that it was on."""
    if open_steps(run):
        closed = {"pending": "skipped", "running": "failed" if failed else "skipped"}
        steps = [step | {"status": closed.get(step["status"], step["status"])} for step in _steps(run)]
        set_plan(tx, run, run.plan | {"steps": steps})


def open_steps(run: Row) -> list[JsonMap]:
    return [step for step in _steps(run) if step["status"] in OPEN]


def step_for(run: Row, spec: JsonMap) -> JsonMap | None:
    """The step that a delegation works on: the one it names, shares its title with, or the one running."""
    if wanted := spec.get("step"):
        if step := next((step for step in _steps(run) if one_line(wanted) == step["id"]), None):
            return step
        ids = ", ".join(step["id"] for step in _steps(run)) or "none, as you have written no plan"
        raise ToolError(f"There is no step “{wanted}”. Your steps are: {ids}.")
    title = one_line(spec.get("title", "")).casefold()
    namesakes = [step for step in open_steps(run) if step["label"].casefold() == title]
    candidates = namesakes or [step for step in _steps(run) if step["status"] == "running"]
    return candidates[0] if len(candidates) == 1 else None


def begin_step(tx: Transaction, run: Row, step: JsonMap) -> None:
    if step["status"] != "running":
        set_plan(tx, run, _with_step(run, {"id": step["id"], "label": step["label"], "status": "running"}))


def settle(tx: Transaction, run: Row, step_id: str | None) -> None:
    """Close a step whose children have all succeeded. What a failure means is for the model to say."""
    step = next((step for step in open_steps(run) if step["id"] == step_id), None)
    if step and all(each.status == "succeeded" for each in runs.children(tx, run.id, plan_step_id=step_id)):
        run = _store(tx, run, _with_step(run, step | {"status": "done", "resolvedBy": "runtime"}))
        session = sessions.find(tx, run.session_id)
        if session and session.plan and session.plan["ownerRunId"] == run.id:
            sessions.change_to(tx, session.id, plan=run.plan)


def _steps(run: Row) -> list[JsonMap]:
    return run.plan["steps"] if run.plan else []


def _with_step(run: Row, changed: JsonMap) -> JsonMap:
    return run.plan | {"steps": [changed if step["id"] == changed["id"] else step for step in _steps(run)]}


def _store(tx: Transaction, run: Row, plan: JsonMap) -> Row:
    settled = not any(step["status"] in OPEN for step in plan["steps"])
    settled_at = (run.plan or {}).get("settledAt", tx.now) if settled else None
    stamped = present(title=plan.get("title"), steps=plan["steps"], ownerRunId=run.id, settledAt=settled_at)
    return runs.change_to(tx, run.id, plan=stamped)
