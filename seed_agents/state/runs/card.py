"""A run as a card."""

from dataclasses import replace

from seed_agents.protocol.runs import RunInfo
from seed_agents.state.costs import labelled
from seed_agents.state.runs import lines
from seed_agents.state.runs.drawers import closed_drawers
from seed_agents.state.runs.tree import Tree, is_live
from seed_agents.state.runs.waits import waits_in
from seed_agents.state.wording import dotted
from seed_agents_ui.runs import ContextUse, RunLine, RunView

_ERROR_CHARACTERS = 2000
_NEEDS_A_PERSON = {"approval": "Needs you", "answer": "Needs you", "budget": "Paused"}


def card_of(tree: Tree, top: RunInfo, link_to: lines.LinkTo, context: ContextUse | None = None) -> RunView:
    waits = waits_in(tree, top) if is_live(top) else []
    asking = _NEEDS_A_PERSON.get(waits[0].kind) if waits else None
    status = "waiting" if asking else lines.status_of(tree, top)
    own, *below = lines.lines_from(tree, top, link_to, -1)
    # Work pinned after its parent has ended needs its own line, for its link and its progress.
    stands_alone = own.href or own.percent is not None
    unread = tree.problem and f"Part of this run could not be read. {tree.problem}"
    return RunView(
        key=top.id,
        title=(top.plan and top.plan.title) or own.label,
        status=status,
        status_label=asking or status.capitalize(),
        can_cancel=is_live(top),
        started_at=own.started_at,
        finished_at=own.finished_at,
        tokens=own.tokens,
        cost=labelled(cost) if (cost := lines.cost_of(tree, top)) else "",
        tally=lines.step_tally(top) or lines.run_tally(tree.current_children(top)),
        lines=list(lines.lines_from(tree, top, link_to)) if stands_alone else below,
        waits=waits,
        error=top.error.message[:_ERROR_CHARACTERS] if top.error else unread,
        unmet=lines.unmet_by(top),
        context=context,
        drawers=closed_drawers(tree, top),
    )


def read_only(card: RunView) -> RunView:
    """For someone who may watch the run, but not cancel or answer it."""
    return replace(
        card,
        status_label="Waiting" if card.status == "waiting" else card.status_label,
        can_cancel=False,
        lines=read_only_lines(card.lines),
        waits=[replace(wait, run_id="") for wait in card.waits],
    )


def left_to_members(card: RunView, *, may_stop: bool) -> RunView:
    """Says who can let the run go on, in place of the buttons that this person does not get."""
    who = "Only the agent’s owner or a writer can let it go on"
    waits = [
        replace(wait, source=dotted(wait.source, who)) if wait.kind in ("answer", "budget") else wait
        for wait in card.waits
    ]
    return replace(read_only(replace(card, waits=waits)), can_cancel=may_stop and card.can_cancel)


def read_only_lines(shown: list[RunLine]) -> list[RunLine]:
    return [replace(line, cancels="") for line in shown]
