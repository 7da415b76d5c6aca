"""What a run does next. Each step works that out from the store, so any step can be taken again."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sqlalchemy import Row

from seed_agents.protocol.errors import Refusal
from seed_agents.server.runs import budget, calls, endings, obligations, waits
from seed_agents.server.runs.model_step import ask_model
from seed_agents.server.runs.queue import RunOver
from seed_agents.server.runs.tool_step import run_calls
from seed_agents.server.safety import visitors
from seed_agents.server.safety.admission import OWNER_LEFT
from seed_agents.server.scripts.approving import may_begin
from seed_agents.server.scripts.run import run_script
from seed_agents.server.settings import ServerSettings
from seed_agents.server.store import runs
from seed_agents.server.store.database import Transaction
from seed_agents.server.teams import commands
from seed_agents.server.teams.pipeline import run as pipeline

if TYPE_CHECKING:
    from collections.abc import Awaitable, Callable

    from seed_agents.server.server import Server

OVER_BUDGET = {
    "code": "budget-spent",
    "message": "This took more work than one message may. Ask for a part of it.",
}


def begin(tx: Transaction, settings: ServerSettings, run_id: str, segment: int) -> Row | None:
    """Returns the run if it has work for `take`. Otherwise it has been parked or ended."""
    run = runs.find(tx, run_id)
    # After a crash, the engine may resume a segment that had parked the run but not yet returned.
    if run is None or run.status not in runs.EXECUTING or run.segment != segment:
        raise RunOver
    if run.worker != tx.worker:
        run = runs.change_to(tx, run_id, worker=tx.worker)
    if not _has_work(tx, settings, run):
        return None
    if run.status == "running":
        return run
    return runs.change_to(tx, run_id, status="running", started_at=run.started_at or tx.now)


async def take(server: Server, run: Row) -> bool | None:
    """Whether the run goes on to another step."""
    if not server.admission.lists(run.account):
        error = {"code": "not-admitted", "message": OWNER_LEFT}
        await server.db.write(endings.fail_if_executing, run.id, error)
        return False
    return await STEPS[run.kind](server, run)


def _has_work(tx: Transaction, settings: ServerSettings, run: Row) -> bool:
    if run.kind != "agent":
        return run.started_at is not None or _gets_a_round(tx, run, settings)
    if calls.pending(run):
        return True
    if run.open_calls:
        waits.park_on_calls(tx, run)
        return False
    return not obligations.end_if_decided(tx, run) and _gets_a_round(tx, run, settings)


def _gets_a_round(tx: Transaction, run: Row, settings: ServerSettings) -> bool:
    try:
        visitors.begin_round(tx, run)
    except Refusal as limit:
        endings.fail(tx, run, {"code": "visitor-limit", "message": limit.message})
        return False
    if budget.take_round(tx, run, settings):
        return True
    # A visitor may not resume, so a pause would leave them waiting for an owner who is not there.
    if run.visitor:
        endings.fail(tx, run, OVER_BUDGET)
    else:
        budget.pause(tx, run)
    return False


async def _take_turn_step(server: Server, run: Row) -> bool:
    if run.origin == "workflow" and not run.rounds and not await server.db.write(may_begin, run.id):
        return False
    live = server.runner.live_turn(run)
    live.begin_step(run)
    return await (run_calls if run.open_calls else ask_model)(server, live)


STEPS: dict[str, Callable[[Server, Row], Awaitable[bool | None]]] = {
    "agent": _take_turn_step,
    "workflow": run_script,
    pipeline.KIND: pipeline.take_step,
    commands.CREATION: commands.create_agent,
}
"""By kind of run. A step that returns nothing has parked or ended its run."""
