"""A run's plan and children as one checklist."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

from seed_agents.protocol.costs import Cost
from seed_agents.protocol.runs import PlanStep, RunInfo
from seed_agents.state.runs.tree import Tree, is_live, is_script
from seed_agents.state.transcript.fields import one_line
from seed_agents.state.wording import short_number
from seed_agents_ui.runs.views import RunLine, Status

LinkTo = Callable[[RunInfo], str]
"""The address of a run's chat, or nothing."""

OPEN_STEPS = ("pending", "running")
_RUN_STATUSES: dict[str, Status] = {
    "queued": "queued",
    "waiting": "waiting",
    "succeeded": "done",
    "failed": "failed",
    "canceled": "canceled",
}
_STEP_STATUSES: dict[str, Status] = {each: each for each in ("running", "done", "failed", "skipped")}


def status_of(tree: Tree, run: RunInfo) -> Status:
    """A run whose children are at work is at work too."""
    if run.status == "waiting" and run.wait and run.wait.reason == "children":
        below = [status_of(tree, child) for child in tree.children(run) if is_live(child)]
        return "running" if set(below) - {"waiting"} else "waiting"
    return _RUN_STATUSES.get(run.status, "running")


def title_of(run: RunInfo) -> str:
    return one_line(run.title) or ("Script" if is_script(run) else "Untitled run")


def steps_of(run: RunInfo) -> list[PlanStep]:
    return run.plan.steps if run.plan else []


def step_tally(run: RunInfo) -> str:
    steps = steps_of(run)
    done = sum(step.status == "done" for step in steps)
    current = [step.label for step in steps if step.status == "running" and is_live(run)]
    return " · ".join([f"{done} of {len(steps)} steps", *current[:1]]) if len(steps) > 1 else ""


def run_tally(runs: list[RunInfo]) -> str:
    done, failed = (sum(run.status == status for run in runs) for status in ("succeeded", "failed"))
    return f"{done} of {len(runs)} done" + (f", {failed} failed" if failed else "") if len(runs) > 1 else ""


def token_count(tree: Tree, run: RunInfo) -> int:
    # Not every server keeps `usage.children` current, and not every run of a huge tree may be known.
    added = sum(each.usage.total for each in tree.family(run) if each.usage)
    told = run.usage.total + run.usage.children.total if run.usage and run.usage.children else 0
    return max(added, told)


def cost_of(tree: Tree, run: RunInfo) -> Cost | None:
    """Other servers give only the sum of a run's tokens, which cannot be priced."""
    if run.cost:
        return run.cost if run.cost != Cost() or token_count(tree, run) else None
    return Cost(unpriced=1) if token_count(tree, run) else None


def tokens_of(tree: Tree, run: RunInfo) -> str:
    total = token_count(tree, run)
    return f"{short_number(total)} tokens" if total else ""


def lines_below(tree: Tree, run: RunInfo, link_to: LinkTo, depth: int = 0) -> Iterator[RunLine]:
    steps = steps_of(run)
    by_id = {step.id: index for index, step in enumerate(steps)}
    by_label = {step.label: index for index, step in enumerate(steps)}
    on_step = defaultdict[int | None, list[RunInfo]](list)
    for child in tree.current_children(run):
        on_step[by_id.get(child.plan_step_id or "", by_label.get(child.step_label or ""))].append(child)

    for index, step in enumerate(steps):
        line = RunLine(f"{run.id}/{index}", step.label, _step_status(run, step), depth)
        match on_step[index]:
            case [only]:
                own, *below = lines_from(tree, only, link_to, depth)
                yield _step_as_child(line, step, own)
                yield from below
            case batch:
                at_work = [*filter(is_live, batch)] or ([run] if line.status == "running" else [])
                stalled = {status_of(tree, each) for each in at_work} == {"waiting"}
                yield replace(line, detail=run_tally(batch), status="waiting" if stalled else line.status)
                for child in batch:
                    yield from lines_from(tree, child, link_to, depth + 1)
    for child in on_step[None]:
        yield from lines_from(tree, child, link_to, depth)


def lines_from(tree: Tree, run: RunInfo, link_to: LinkTo, depth: int = 0) -> Iterator[RunLine]:
    """The run's own line, then those below it."""
    progress = tree.progress.get(run.id) if is_live(run) else None
    fraction = progress and progress.fraction
    yield RunLine(
        key=run.id,
        label=title_of(run),
        status=status_of(tree, run),
        depth=depth,
        detail=one_line((progress and progress.label) or _doing(tree, run)),
        problem=one_line(run.error.message) if run.error else unmet_by(run),
        href=link_to(run),
        cancels=run.id if is_live(run) else "",
        started_at=run.started_at or 0,
        finished_at=finish_of(run),
        tokens=tokens_of(tree, run),
        percent=None if fraction is None else round(min(1, max(0, fraction)) * 100),
    )
    yield from lines_below(tree, run, link_to, depth + 1)


def finish_of(run: RunInfo) -> int:
    return 0 if is_live(run) else run.finished_at or run.updated_at


def unmet_by(run: RunInfo) -> str:
    sentences = []
    for obligation in run.unmet_obligations or []:
        if obligation.kind == "plan":
            labels = {step.id: step.label for step in steps_of(run)}
            named = [each.get("label") if isinstance(each, dict) else each for each in obligation.steps or []]
            steps = ", ".join(labels.get(str(each), str(each)) for each in named)
            sentences.append(
                f"Ended with steps still open: {steps}." if steps else "Ended with steps still open."
            )
        elif obligation.kind == "typed-result":
            sentences.append("Ended without returning the result it was asked for.")
        else:
            sentences.append(f"Ended with an unmet obligation: {obligation.kind}.")
    return " ".join(sentences)


def _doing(tree: Tree, run: RunInfo) -> str:
    if is_live(run) and (calls := tree.journals[run.id].open_tools):
        latest = next(reversed(calls.values()))
        return latest.description or latest.name
    return "" if steps_of(run) else run_tally(tree.current_children(run))


def _step_status(run: RunInfo, step: PlanStep) -> Status:
    if step.status == "running" and not is_live(run):
        return "pending" if run.status == "succeeded" else _RUN_STATUSES[run.status]
    return _STEP_STATUSES.get(step.status, "pending")


def _step_as_child(line: RunLine, step: PlanStep, child: RunLine) -> RunLine:
    """Until the step is closed and its child has ended, the child knows better how it stands."""
    child_speaks = bool(child.cancels) or (step.status in OPEN_STEPS and child.status != "done")
    named = "" if child.label.casefold() == line.label.casefold() else child.label
    status = child.status if child_speaks else line.status
    return replace(child, key=line.key, label=line.label, status=status, detail=child.detail or named)
