"""Starting child runs: a model in a session of its own, or a script."""

from typing import Any
from uuid import uuid4

from sqlalchemy import Row

from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.runs import THOROUGHNESS
from seed_agents.protocol.tools.work import DELEGATE
from seed_agents.server.runs import briefs, queue, totals
from seed_agents.server.store import events, runs, sessions, triggers
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import present
from seed_agents.server.teams.roles import is_read_only
from seed_agents.server.text import headline
from seed_agents.server.tools.context import ToolError
from seed_agents.server.tools.validation import check_arguments

MOST_CHILDREN_OF_A_SCRIPT = 500


def may_delegate(run: Row) -> bool:
    return run.level < THOROUGHNESS[run.thoroughness].depth


def room(run: Row) -> int:
    """How many more children the run may start."""
    return _most_children(run) - (run.child_run_count or 0) if may_delegate(run) else 0


def no_room(run: Row) -> ToolError:
    if not may_delegate(run):
        return ToolError("The work cannot be handed down any further. Do it yourself.")
    return ToolError(f"Not started: a run can delegate {_most_children(run)} times. Do the rest yourself.")


def spawn_model(
    tx: Transaction,
    parent: Row,
    spec: Any,
    step: JsonMap | None = None,
    call_id: str | None = None,
    *,
    team: str | None = None,
) -> Row:
    """`spec` is the input of `delegate`, and `team` bounds it in place of the active one.

    A `ToolError` comes before anything is written.
    """
    spec = check_arguments(DELEGATE, spec)
    parent = _with_room(tx, parent)
    # A script that a trigger started has no session, so its children's are at the top level.
    home = sessions.get(tx, parent.home_session_id) if parent.home_session_id else None
    brief = briefs.read(tx, parent, home, spec, team)
    title, run_id = headline(spec.get("title", "")) or headline(brief.text), str(uuid4())
    session = sessions.create_beside(
        tx,
        home or triggers.behind(tx, parent),
        title,
        agent_id=brief.agent_id,
        parent_session_id=parent.home_session_id,
        run_id=run_id,
        latest_run_id=run_id,
        status="streaming",
        thoroughness=parent.thoroughness,
        model_override=brief.model,
        prompt=brief.prompt,
        tools=brief.tools,
    )
    if home:
        sessions.count_child(tx, home.id, 1)
    events.append(tx, session.id, 1, {"type": "message", "role": "user", "content": brief.text})
    return _add_child(
        tx,
        parent,
        session,
        step,
        id=run_id,
        parent_tool_call_id=call_id,
        title=title,
        level=parent.level + 1,
        tools=brief.tools,
        output_schema=brief.output_schema,
    )


def spawn_script(tx: Transaction, parent: Row, spec: JsonMap, step: JsonMap | None, call_id: str) -> Row:
    parent = _with_room(tx, parent)
    briefs.check_script_fields(spec)
    return _add_child(
        tx,
        parent,
        sessions.get(tx, parent.home_session_id),
        step,
        kind="workflow",
        session_id=None,
        parent_tool_call_id=call_id,
        title=headline(spec.get("title", "")) or "Script",
        level=parent.level,
        tools=briefs.narrowed(parent, spec),
        source_text=spec["script"],
        input=spec.get("input"),
    )


def start_successor(tx: Transaction, run: Row, argument: Any) -> None:
    kept = (
        *("root_run_id", "parent_run_id", "parent_tool_call_id", "plan_step_id", "step_label", "position"),
        *("session_id", "kind", "origin", "title", "source_text", "depth", "level", "tools", "thoroughness"),
    )
    successor = runs.create(
        tx,
        run,
        home_session_id=run.home_session_id,
        **{name: getattr(run, name) for name in kept},
        continued_from_run_id=run.id,
        input=argument,
        status="claimed",
        segment=1,
        turn=1,
    )
    totals.count_child(tx, successor)


def start_those_held(tx: Transaction, parent: Row) -> None:
    """A script may ask for more children than its thoroughness lets work at once. The rest wait in line."""
    for child in runs.unstarted_children(tx, parent.id, _free_places(tx, parent)):
        queue.claim(tx, child)


def _most_children(run: Row) -> int:
    return THOROUGHNESS[run.thoroughness].width if run.kind == "agent" else MOST_CHILDREN_OF_A_SCRIPT


def _with_room(tx: Transaction, parent: Row) -> Row:
    """Read afresh, because a caller may start several children from one reading of the parent."""
    if not room(parent := runs.get(tx, parent.id)):
        raise no_room(parent)
    if parent.tools is not None and parent.session_id and is_read_only(sessions.get(tx, parent.session_id)):
        raise ToolError("Your role only reads, so it cannot delegate. Do it yourself.")
    return parent


def _free_places(tx: Transaction, parent: Row) -> int:
    return max(0, THOROUGHNESS[parent.thoroughness].width - runs.count_started_children(tx, parent.id))


def _add_child(tx: Transaction, parent: Row, session: Row, step: JsonMap | None, **values: Any) -> Row:
    earlier = parent.child_run_count or 0
    starts = _free_places(tx, parent) > 0
    child = runs.create(
        tx,
        session,
        root_run_id=parent.root_run_id,
        parent_run_id=parent.id,
        origin=parent.kind,
        depth=parent.depth + 1,
        position=earlier,
        thoroughness=parent.thoroughness,
        status="claimed" if starts else "queued",
        segment=int(starts),
        turn=1,
        **present(plan_step_id=step and step["id"], step_label=step and step["label"]),
        **values,
    )
    runs.change_to(tx, parent.id, child_run_count=earlier + 1)
    totals.count_child(tx, child)
    return child
