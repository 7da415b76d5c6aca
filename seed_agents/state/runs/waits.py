"""What a run and those below it are waiting for."""

from seed_agents.protocol.approvals import fields_of, visible
from seed_agents.protocol.runs import JournalRow, RunInfo, RunWait
from seed_agents.state.runs.lines import title_of
from seed_agents.state.runs.tree import Tree, is_live, is_script
from seed_agents.state.transcript.fields import one_line
from seed_agents.state.wording import counted, dotted
from seed_agents_ui.runs import CallField, Wait

_ANY_SIGNAL = "answer"
_LINES_IN_VIEW, _CHARACTERS_IN_VIEW = 5, 300


def waits_in(tree: Tree, top: RunInfo) -> list[Wait]:
    """Those that need a person come first."""
    waits: dict[str, Wait] = {}
    for run in filter(is_live, tree.family(top)):
        if wait := _wait_of(tree, run, source="" if run.id == top.id else title_of(run)):
            waits.setdefault(wait.key, wait)
    found = sorted(waits.values(), key=lambda wait: wait.kind not in ("answer", "budget"))
    return [*_next_approval(tree, top), *found] or _wait_for_children(tree, top)


def _next_approval(tree: Tree, top: RunInfo) -> list[Wait]:
    """One at a time, so that each has room to be read."""
    asked = [(run, approval) for run in tree.family(top) for approval in run.approvals or ()]
    if not asked:
        return []
    (run, approval), *others = asked
    call = [CallField(*field) for field in fields_of(approval.input)]
    notes = (_length_of(call), f"{len(others):,} more to answer" if others else "")
    wait = Wait(
        f"approval/{approval.id}",
        "approval",
        f"Approve this call to {visible(approval.tool)}?",
        run.id,
        source="" if run.id == top.id else f"Asked by {title_of(run)}",
        until=approval.expires_at or 0,
        approval_id=approval.id,
        call=call,
        note=dotted(*notes),
    )
    return [wait]


def _length_of(call: list[CallField]) -> str:
    """Given for a long call, so that blank space cannot hide the rest of it."""
    text = "\n".join(field.value for field in call)
    if (lines := text.count("\n") + 1) > _LINES_IN_VIEW or len(text) > _CHARACTERS_IN_VIEW:
        return f"{counted(lines, 'line')}, {counted(len(text), 'character')}"
    return ""


def _wait_of(tree: Tree, run: RunInfo, source: str) -> Wait | None:
    match run.wait:
        case RunWait(reason="timer", wake_at=wake_at):
            return Wait(f"{run.id}/timer", "timer", "Sleeping", source=source, until=wake_at or 0)
        case RunWait(reason="budget-pause", label=label):
            # The runs of a tree that pause together give the same reason, and resume together.
            text = one_line(label or "Paused at the end of its budget")
            return Wait(f"{run.root_run_id}/budget/{text}", "budget", text, run.id)
    # A script wakes whenever one of its children ends. Its question must not blink out meanwhile.
    parked = run if run.wait else tree.last_parked.get(run.id)
    if not (parked and parked.wait and parked.wait.reason == "event"):
        return None
    opened = _opening_entry(tree, parked, parked.wait)
    return _event_wait(run, parked.wait, opened, source) if opened or run.wait else None


def _opening_entry(tree: Tree, parked: RunInfo, wait: RunWait) -> JournalRow | None:
    rows = [
        row
        for row in tree.journals[parked.id].open_waits.values()
        if row.created_at <= parked.updated_at and wait.label in (None, row.entry.get("label"))
    ]
    return max(rows, key=lambda row: row.created_at, default=None)


def _event_wait(run: RunInfo, wait: RunWait, opened: JournalRow | None, source: str) -> Wait:
    kind, signal = "answer", ""
    match opened and opened.entry:
        case {"match": {"signal": str(signal)}}:
            pass
        case {"match": dict(criteria)}:
            kind, signal = ("activity", "") if criteria and not wait.answer_with else (kind, _ANY_SIGNAL)
    return Wait(
        key=f"{run.id}/{opened.seq if opened else 'event'}",
        kind=kind,
        text=one_line(
            wait.label or ("Waiting for an answer" if kind == "answer" else "Waiting for activity")
        ),
        run_id=run.id,
        source=source,
        until=wait.wake_at or 0,
        signal=wait.answer_with or signal,
        asks_signal=not wait.answer_with,
    )


def _wait_for_children(tree: Tree, top: RunInfo) -> list[Wait]:
    if not (top.wait and top.wait.reason == "children"):
        return []
    count = _sessions_awaited(tree, top) if tree.children(top) else top.wait.pending_children or 1
    awaited = counted(count, "sub-session") if count else "a script"
    return [Wait(f"{top.id}/children", "children", f"Waiting on {awaited}")]


def _sessions_awaited(tree: Tree, run: RunInfo) -> int:
    live = filter(is_live, tree.children(run))
    return sum(_sessions_awaited(tree, child) if is_script(child) else 1 for child in live)
