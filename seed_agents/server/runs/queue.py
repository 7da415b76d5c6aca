"""Each session's queue of turns.

The run table is the queue: the transaction that ends or parks one run claims the next. A turn therefore
starts without waiting for a poll, and Stop settles the log and the queue in one step.
"""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Row

from seed_agents.protocol import cbor
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.runs import DEFAULT_THOROUGHNESS, FINAL_RUN_STATUSES
from seed_agents.server.runs import plans
from seed_agents.server.store import agents, events, runs, sessions
from seed_agents.server.store.database import Transaction
from seed_agents.server.text import headline

MAX_QUEUED_TURNS = 100


class RunOver(Exception):
    """The run was parked, canceled or deleted while a step of it was still working."""


def submit(tx: Transaction, session_id: str, messages: Sequence[JsonMap], **values: Any) -> Row:
    """Log the messages and start a root run to answer them. `values` go to the run."""
    session = sessions.require(tx, session_id)
    turn, title = session.last_seq + 1, headline(messages[0]["content"])
    for message in messages:
        events.append(tx, session_id, turn, message)
    numbered = sessions.numbered(title, session.fork_number)
    stand_in = {} if session.title else {"title": numbered, "title_source": sessions.TitleSource.MESSAGE}
    asked = list(range(turn, turn + len(messages)))
    return enqueue(tx, session, stand_in, turn=turn, input=asked, **{"title": title} | values)


def retry(tx: Transaction, session_id: str) -> Row:
    session = sessions.require(tx, session_id)
    if session.status == "streaming":
        raise Refusal("The agent is already working on this chat.", 409)
    failed = session.latest_run_id and runs.find(tx, session.latest_run_id)
    if session.status != "error" or not failed:
        raise Refusal("There is no failed turn to retry.")
    same = runs.handed_down(failed, session.agent_id) | {"kind": failed.kind}
    run = enqueue(tx, session, {}, turn=session.last_seq, title=failed.title, input=failed.input, **same)
    return plans.hand_over(tx, failed, run)


def enqueue(tx: Transaction, session: Row, changes: JsonMap, **values: Any) -> Row:
    """Start a root run behind those in the session's queue. `changes` go to the session."""
    ahead = len(runs.queue_of(tx, session.id))
    if ahead >= MAX_QUEUED_TURNS:
        raise Refusal(f"{ahead} messages are already waiting in this chat. Wait, or stop it.", 429)
    run = runs.create(
        tx,
        session,
        status="queued" if ahead else "claimed",
        segment=0 if ahead else 1,
        thoroughness=session.thoroughness or agent_thoroughness(tx, session),
        tools=session.tools,
        **values,
    )
    sessions.change_to(tx, session.id, **changes, **({} if ahead else _taken_by(tx, session, run)))
    return run


def claim(tx: Transaction, run: Row) -> None:
    """Give a run to the engine. Nothing else may be executing in its session."""
    if run.session_id:
        session = sessions.require(tx, run.session_id)
        if run.kind == "agent" and run.segment and session.latest_run_id != run.id:
            _rejoin(tx, session, run)
        sessions.change_to(tx, session.id, **_taken_by(tx, session, run))
    runs.change_to(tx, run.id, status="claimed", segment=run.segment + 1)


def move_on(tx: Transaction, session_id: str, resting_status: str = "idle") -> None:
    queue = runs.queue_of(tx, session_id)
    if not queue:
        sessions.change_to(tx, session_id, status=resting_status)
    elif all(run.status == "queued" for run in queue):
        claim(tx, queue[0])


def executing(tx: Transaction, run_id: str) -> Row:
    """Every write by a step starts here, so none can follow a Stop, or another worker's taking over."""
    run = runs.find(tx, run_id)
    if run is None or run.status not in runs.EXECUTING or run.worker != tx.worker:
        raise RunOver
    return run


def agent_thoroughness(tx: Transaction, of: Row) -> str:
    return cbor.decode(agents.of(tx, of).definition).get("thoroughness", DEFAULT_THOROUGHNESS)


def _taken_by(tx: Transaction, session: Row, run: Row) -> JsonMap:
    """What changes in a session when a run takes its turn. A finished run's plan stays on that run."""
    owner = session.plan and runs.find(tx, session.plan["ownerRunId"])
    still_in_use = owner and owner.status not in FINAL_RUN_STATUSES
    plan = run.plan or (session.plan if still_in_use else None)
    return {"status": "streaming", "latest_run_id": run.id, "plan": plan}


def _rejoin(tx: Transaction, session: Row, run: Row) -> None:
    """Move a run past the turns that were taken while it was parked, so that it heeds what was said."""
    latest = runs.find(tx, session.latest_run_id)
    turn = max(run.turn, latest.turn if latest else 0)
    runs.change_to(tx, run.id, turn=turn)
    note = (
        f"The wait in “{run.title}” is over, and any results are with their calls above. "
        "Carry on with that request, taking into account what has been said since."
    )
    events.append(tx, session.id, turn, events.system_note(note))
