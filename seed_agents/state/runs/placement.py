"""Which runs have a card, and whether it is pinned or has a place in the transcript."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from seed_agents.protocol.events import ErrorEvent, Message, SessionEvent, ToolResult
from seed_agents.protocol.runs import RunInfo
from seed_agents.state.runs.lines import OPEN_STEPS, finish_of, steps_of
from seed_agents.state.runs.tree import Tree, is_live, is_script


def has_card(tree: Tree, run: RunInfo) -> bool:
    """A plain turn is told by its messages."""
    has_children = run.child_run_count or tree.children(run)
    return bool(has_children or is_script(run) or steps_of(run) or run.wait or run.unmet_obligations)


def frozen_at(tree: Tree, run: RunInfo, events: Sequence[SessionEvent]) -> int | None:
    """When the card stopped changing, or None while it is pinned. A later end does not move it."""
    if is_live(run) and (run.status == "waiting" or any(map(is_live, list(tree.family(run))[1:]))):
        return None
    first = bisect_left(events, run.created_at, key=_time)
    last = bisect_right(events, finish_of(run), key=_time) if finish_of(run) else len(events)
    results = [
        (each.event, each.created_at) for each in events[first:last] if isinstance(each.event, ToolResult)
    ]
    if typed := [at for result, at in results if result.name == "return_result" and not result.error]:
        return typed[-1]
    steps = steps_of(run)
    if run.plan and run.plan.settled_at and steps and not any(step.status in OPEN_STEPS for step in steps):
        return max([run.plan.settled_at, *(at for result, at in results if result.name == "delegate")])
    return finish_of(run) or None


def order_at(moment: int, run: RunInfo, events: Sequence[SessionEvent]) -> float | None:
    """Its place among the rows, above the run's closing words. None if that is before these events."""
    count = bisect_right(events, moment, key=_time)
    if count and _closes(events[count - 1], run, moment):
        return events[count - 1].seq - 0.75
    return events[count - 1].seq + 0.25 if count else None


def _closes(event: SessionEvent, run: RunInfo, moment: int) -> bool:
    match event.event:
        case ErrorEvent():
            return run.status == "failed" and moment == finish_of(run)
        case Message(role=role) if event.command == "done" or role == "assistant":
            return run.status == "succeeded" and moment == finish_of(run)
    return False


def _time(event: SessionEvent) -> int:
    return event.created_at
