"""A run and all below it as a timeline. A page is sent one level at a time, and no level is long."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

from seed_agents.protocol.costs import Cost
from seed_agents.protocol.runs import RunInfo
from seed_agents.protocol.tools import TOOLS
from seed_agents.state.costs import labelled, money
from seed_agents.state.runs import lines
from seed_agents.state.runs.steps import Step
from seed_agents.state.runs.tree import Tree
from seed_agents.state.transcript.fields import one_line
from seed_agents.state.wording import counted, short_number
from seed_agents_ui.runs import Timeline, TimelineRow, TimeShare

MOST_ROWS = 150
GROUP = 50
UNFOLDED_UP_TO = 40
"""A tree with no more steps than this is shown whole."""

_SHARES = {"model": "Models", "tool": "Tools", "wait": "Waiting"}
"""A moment in which several things go on counts for the first of these, so that none is counted twice."""
_NOUNS = {"model": "model call", "tool": "tool call", "wait": "wait", "run": "run"}
_WAITS = {
    "children": "Waiting for children",
    "approval": "Waiting for approval",
    "budget-pause": "Paused at its budget",
    "timer": "Sleeping",
}


class Waterfall:
    def __init__(
        self, tree: Tree, top: RunInfo, recorded: Mapping[str, Sequence[Step]], link_to: lines.LinkTo
    ) -> None:
        self._top = _run_step(tree, top)._replace(started_at=top.started_at or top.created_at)
        self._hrefs: dict[str, str] = {}
        self._steps: dict[str, list[Step]] = {}
        for run in tree.family(top):
            own = [*recorded.get(run.id, ()), *tree.journals[run.id].steps.values()]
            if end := lines.finish_of(run):
                own = [_ended(step, end) for step in own]
            children = [_run_step(tree, child) for child in tree.children(run)]
            self._steps[run.id] = sorted(own + children, key=lambda step: step.started_at)
            self._hrefs[run.id] = link_to(run)
        everything = list(chain.from_iterable(self._steps.values()))
        self._is_unfolded = len(everything) <= UNFOLDED_UP_TO
        self.timeline = Timeline(
            *_extent([self._top, *everything]),
            rows=self._rows(top.id, 0, len(self._steps[top.id])),
            shares=_shares(everything),
            summary=_summary(self._top, [step for step in everything if step.kind == "model"]),
        )

    def rows_at(self, place: str) -> list[TimelineRow] | None:
        """`place` is the end of the key of a row that has others below it."""
        match place.split("/"):
            case [run_id] if run_id in self._steps:
                return self._rows(run_id, 0, len(self._steps[run_id]))
            case [run_id, start, size] if run_id in self._steps and start.isdecimal() and size.isdecimal():
                return self._rows(run_id, int(start), int(size))
        return None

    def _rows(self, run_id: str, start: int, count: int) -> list[TimelineRow]:
        steps = self._steps[run_id][start : start + count]
        if len(steps) <= MOST_ROWS:
            return list(map(self._row, steps))
        size = GROUP
        while len(steps) > size * MOST_ROWS:
            size *= GROUP
        return [
            self._row(_group(f"{run_id}/{start + at}/{size}", start + at, steps[at : at + size]))
            for at in range(0, len(steps), size)
        ]

    def _row(self, step: Step) -> TimelineRow:
        has_rows = step.kind == "group" or (step.kind == "run" and bool(self._steps[step.key]))
        below = self._steps[step.key] if has_rows and self._is_unfolded else []
        return TimelineRow(
            key=f"rows/{self._top.key}/{step.key}",
            label=one_line(_label(step)),
            kind=step.kind if step.kind in (*_NOUNS, "group") else "tool",
            started_at=step.started_at,
            finished_at=step.finished_at,
            status=step.status,
            detail=one_line(step.detail),
            tokens=short_number(step.tokens) if step.tokens else "",
            cost=money(step.cost, "≥") if step.cost else "",
            href=self._hrefs.get(step.key, ""),
            rows=list(map(self._row, below)),
            has_rows=has_rows,
        )


def _run_step(tree: Tree, run: RunInfo) -> Step:
    times = run.created_at, lines.finish_of(run)
    spent = {"tokens": lines.token_count(tree, run), "cost": lines.cost_of(tree, run)}
    return Step(run.id, "run", lines.title_of(run), *times, lines.status_of(tree, run), **spent)


def _ended(step: Step, at: int) -> Step:
    return step if step.finished_at else step._replace(finished_at=at, status="canceled")


def _group(key: str, first: int, steps: list[Step]) -> Step:
    kinds = Counter(step.kind for step in steps)
    failed = sum(step.status == "failed" for step in steps)
    told = [counted(kinds[kind], noun) for kind, noun in _NOUNS.items() if kinds[kind]]
    start, end = _extent(steps)
    return Step(
        *(key, "group", f"{first + 1:,} to {first + len(steps):,}", start, end, "done" if end else "running"),
        detail=", ".join([f"{failed:,} failed", *told] if failed else told),
        tokens=sum(step.tokens for step in steps),
        cost=_cost(steps),
    )


def _label(step: Step) -> str:
    if step.kind == "wait":
        return _WAITS.get(step.name, "Waiting")
    if step.kind == "tool" and step.name in TOOLS:
        return TOOLS[step.name].label
    return step.name or _NOUNS.get(step.kind, step.kind).capitalize()


def _extent(steps: list[Step]) -> tuple[int, int]:
    ends = [step.finished_at for step in steps]
    return min(step.started_at for step in steps), max(ends) if all(ends) else 0


def _cost(steps: Iterable[Step]) -> Cost | None:
    costs = [step.cost for step in steps if step.cost]
    known, unpriced = sum(cost.nano_usd for cost in costs), sum(cost.unpriced for cost in costs)
    return Cost(nano_usd=known, unpriced=unpriced) if costs else None


def _shares(steps: list[Step]) -> list[TimeShare]:
    """The share that is under way gets the moment from which the browser is to go on counting."""
    counting = [step for step in steps if step.kind in _SHARES]
    edges = [(step.started_at, 1, step.kind) for step in counting]
    edges += [
        (max(step.finished_at, step.started_at), -1, step.kind) for step in counting if step.finished_at
    ]
    going, spent, leader, since = Counter[str](), Counter[str](), "", 0
    for at, change, kind in sorted(edges):
        spent[leader] += at - since
        going[kind] += change
        leader, since = next((each for each in _SHARES if going[each] > 0), ""), at
    return [
        TimeShare(kind, label, spent[kind], since if kind == leader else 0)
        for kind, label in _SHARES.items()
        if spent[kind] or kind == leader
    ]


def _summary(top: Step, requests: list[Step]) -> str:
    total, cached, written = (
        sum(getattr(step, name) for step in requests) for name in ("tokens", "cached_tokens", "output_tokens")
    )
    parts = {"in": total - cached - written, "cached": cached, "out": written}
    split = ", ".join(f"{short_number(count)} {name}" for name, count in parts.items() if count)
    tokens = f"{short_number(total or top.tokens)} tokens" if total or top.tokens else ""
    cost = _cost(requests) or top.cost
    priced = cost and labelled(cost).replace(" ", "\N{NO-BREAK SPACE}")
    return " ·\N{NO-BREAK SPACE}".join(filter(None, (f"{tokens} ({split})" if split else tokens, priced)))
