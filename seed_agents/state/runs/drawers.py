"""The drawers of a card: a script's calls and code, and what happened in the whole tree."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from seed_agents.protocol.runs import RunInfo
from seed_agents.state.runs.journal import TAIL_CALLS, TAIL_LINES
from seed_agents.state.runs.lines import finish_of, title_of
from seed_agents.state.runs.tree import Tree, is_live, is_script
from seed_agents.state.transcript.fields import one_line
from seed_agents_ui.runs import ActivityLine, Drawer, Script, ScriptCall
from seed_agents_ui.runs.views import Tone
from seed_agents_ui.tool_use import ToolUse

LABELS = {"calls": "Tool calls", "code": "Code", "activity": "Activity", "timeline": "Timeline"}
_ENDINGS: dict[str, tuple[str, Tone]] = {"succeeded": ("finished", "good"), "failed": ("failed", "bad")}


def closed_drawer(kind: str, top: RunInfo) -> Drawer:
    return Drawer(f"{kind}/{top.id}", LABELS[kind], note="Loading…")


def closed_drawers(tree: Tree, top: RunInfo) -> list[Drawer]:
    kinds = LABELS if any(map(is_script, tree.family(top))) else ["activity", "timeline"]
    return [closed_drawer(kind, top) for kind in kinds]


def code_drawer(tree: Tree, top: RunInfo) -> Drawer:
    by_source = {run.source_text: run for run in tree.family(top) if run.source_text}
    scripts = [
        Script(run.id, title_of(run) if len(by_source) > 1 else "", source)
        for source, run in by_source.items()
    ]
    note = "" if scripts else "The server did not send the script's source."
    return replace(closed_drawer("code", top), note=note, scripts=scripts)


def calls_drawer(tree: Tree, top: RunInfo, tool_use: Callable[..., ToolUse]) -> Drawer:
    journals = [(run, tree.journals[run.id]) for run in tree.family(top) if is_script(run)]
    made = sorted(((run, call) for run, each in journals for call in each.calls), key=lambda pair: pair[1].at)
    calls = [
        ScriptCall(call.key, tool_use(call.call, call.result, abandoned=not is_live(run)))
        for run, call in made[-TAIL_CALLS:]
    ]
    note = _left_out(len(calls), sum(each.call_count for _, each in journals), "calls")
    return replace(
        closed_drawer("calls", top), note=note if calls else "No tool has been called.", calls=calls
    )


def activity_drawer(tree: Tree, top: RunInfo) -> Drawer:
    runs = list(tree.family(top))
    starts = [(line, run) for run in runs for line in _start(run)]
    journaled = [(line, run) for run in runs for line in tree.journals[run.id].tail]
    ends = [(line, run) for run in reversed(runs) for line in _end(run)]
    latest = sorted(starts + journaled + ends, key=lambda pair: pair[0].at)[-TAIL_LINES:]
    lines = [replace(line, source="" if run is top else title_of(run)) for line, run in latest]
    total = len(starts) + len(ends) + sum(tree.journals[run.id].line_count for run in runs)
    return replace(
        closed_drawer("activity", top), note=_left_out(len(lines), total, "entries"), activity=lines
    )


def _left_out(shown: int, total: int, things: str) -> str:
    return f"The last {shown} of {total:,} {things}." if total > shown else ""


def _start(run: RunInfo) -> Iterator[ActivityLine]:
    if run.started_at:
        yield ActivityLine(f"{run.id}/start", run.started_at, "started", tone="quiet")


def _end(run: RunInfo) -> Iterator[ActivityLine]:
    if not is_live(run):
        text, tone = _ENDINGS.get(run.status, (run.status, "warning"))
        text = one_line(f"{text}: {run.error.message}") if run.error else text
        yield ActivityLine(f"{run.id}/end", finish_of(run), text, tone=tone)
