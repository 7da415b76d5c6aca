"""What a firing does. Each kind returns the columns that record its outcome."""

from typing import Any

from sqlalchemy import Row

from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.server.runs import queue, waits
from seed_agents.server.scripts import signals
from seed_agents.server.scripts.one_call import ONE_CALL
from seed_agents.server.store import runs
from seed_agents.server.store.database import Transaction
from seed_agents.server.triggers import threads
from seed_agents.server.triggers.substitution import substituted


def carry_out(tx: Transaction, trigger: Row, firing: Row, chain: list[str]) -> JsonMap:
    continuation, event = trigger.continuation, firing.activity
    match continuation["kind"]:
        case "wake":
            return _wake(tx, trigger, continuation.get("payload", event))
        case "tool":
            try:
                arguments = substituted(continuation.get("input", "$event"), event)
            except Refusal as refusal:
                return {"status": "error", "error": refusal.message}
            return _start(tx, trigger, chain, ONE_CALL, {"tool": continuation["tool"], "input": arguments})
        case "script":
            about = {"id": trigger.id, "name": trigger.name, "firingId": firing.id}
            argument = {"event": event, "input": continuation.get("input"), "trigger": about}
            return _start(tx, trigger, chain, continuation["script"], argument)
        case _:
            run = threads.start(tx, trigger, firing, chain)
            return {"session_id": run.session_id, "run_id": run.id}


def _start(tx: Transaction, trigger: Row, chain: list[str], script: str, argument: JsonMap) -> JsonMap:
    run = runs.create(
        tx,
        trigger,
        session_id=None,
        home_session_id=None,
        kind="workflow",
        origin="trigger",
        trigger_chain=chain,
        title=trigger.name,
        source_text=script,
        input=argument,
        tools=trigger.continuation.get("tools"),
        thoroughness=queue.agent_thoroughness(tx, trigger),
        status="claimed",
        segment=1,
        turn=1,
    )
    return {"status": "running", "run_id": run.id}


def _wake(tx: Transaction, trigger: Row, payload: Any) -> JsonMap:
    """Only the trigger's own agent is signalled, since its writers have no say in the owner's others."""
    signal, only = trigger.continuation["signal"], trigger.continuation.get("runId")
    for candidate in runs.live_scripts(tx, trigger.agent_id):
        if only in (None, candidate.id, candidate.root_run_id):
            run = runs.find(tx, candidate.id)
            if run and signals.deliver(tx, run, signal, payload, source="trigger"):
                waits.wake(tx, run)
                return {"status": "delivered", "session_id": run.home_session_id}
    return {"status": "no-listener"}
