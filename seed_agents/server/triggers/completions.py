"""What the end of a run means to triggers. It happens in the transaction that ends the run."""

from sqlalchemy import Row

from seed_agents.protocol.model import JsonMap
from seed_agents.server.runs.continuation import CONTINUED_TO
from seed_agents.server.store import firings, runs, triggers
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import present
from seed_agents.server.text import one_line
from seed_agents.server.triggers import threads
from seed_agents.server.triggers.firing import Occurrence, fire_or_skip, keep_channel

LONGEST_CHAIN = 8
LONGEST_ERROR = 1000


def run_ended(tx: Transaction, run: Row) -> None:
    if run.origin == "trigger" and (firing := firings.that_started(tx, run.root_run_id)):
        _settle(tx, firing, run)
    if run.visitor:
        return
    # A turn that moved to a new session has not answered yet. The run over there will.
    if run.kind == "agent" and run.parent_run_id is None and CONTINUED_TO in (run.output or {}):
        return
    watching = [
        each for each in triggers.listening(tx, run.account, "run-completed") if _matches(each.source, run)
    ]
    chain = chain_of(tx, run) if watching else []
    for trigger in watching:
        if trigger.id not in chain and len(chain) < LONGEST_CHAIN:
            fire_or_skip(tx, trigger, _occurrence(run, chain))


def chain_of(tx: Transaction, run: Row) -> list[str]:
    return runs.get(tx, run.root_run_id).trigger_chain or []


def _matches(source: JsonMap, run: Row) -> bool:
    title = source.get("titleMatch")
    return (
        source.get("agentId", run.agent_id) == run.agent_id
        and source.get("status", run.status) == run.status
        # One request may be split among hundreds of children, so they count only when asked for by title.
        and (title.casefold() in run.title.casefold() if title else run.parent_run_id is None)
    )


def _occurrence(run: Row, chain: list[str]) -> Occurrence:
    event = present(
        type="run-completed",
        runId=run.id,
        runTitle=run.title,
        runStatus=run.status,
        agentId=run.agent_id,
        sessionId=run.home_session_id,
    )
    verb = "was canceled" if run.status == "canceled" else run.status
    return Occurrence(f"run:{run.id}", f"“{run.title}” {verb}", event, chain, cause=run)


def _settle(tx: Transaction, firing: Row, run: Row) -> None:
    trigger = triggers.find(tx, firing.trigger_id)
    assert trigger
    if run.error:
        error = one_line(run.error["message"])[:LONGEST_ERROR]
        firings.change_to(tx, firing.id, error=error, **_after_failure(tx, trigger, firing, run, error))
        triggers.change_to(tx, trigger.id, last_error=error)
    elif firing.status == "running":
        canceled = {"status": "error", "error": "The run was canceled."}
        firings.change_to(
            tx, firing.id, **(canceled if run.status == "canceled" else {"status": "succeeded"})
        )
        triggers.announce(tx, trigger)


def _after_failure(tx: Transaction, trigger: Row, firing: Row, run: Row, error: str) -> JsonMap:
    continuation = trigger.continuation
    if firing.status != "running" or continuation.get("onFailure") != "thread":
        return {"status": "error"}
    failure = present(runId=run.id, tool=continuation.get("tool"), error=error)
    recovery = threads.start(tx, trigger, firing, chain_of(tx, run), failure)
    keep_channel(tx, run, recovery.id, trigger)
    return {"status": "escalated", "session_id": recovery.session_id}
