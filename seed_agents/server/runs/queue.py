"""Each session's queue of turns, and every change to a run's status.

The run table is the queue: the transaction that ends one run claims the next. A turn therefore starts
without waiting for a poll, and Stop settles the log and the queue in one step.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sqlalchemy import Row

from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.server.runs.titles import headline
from seed_agents.server.store import events, runs, sessions
from seed_agents.server.store.database import Transaction

MAX_QUEUED_TURNS = 100
INTERRUPTED = "Interrupted: the turn ended before this call returned."


class RunOver(Exception):
    """The run was canceled or deleted while a step of it was still working."""


@dataclass(frozen=True)
class Unfinished:
    """The part of a reply that had been streamed when someone pressed Stop."""

    run_id: str
    rounds: int
    message: JsonMap


@dataclass(frozen=True)
class TurnQueue:
    """The two callbacks run on the event loop, once the change has been committed."""

    on_claimed: Callable[[Row], None]
    on_ended: Callable[[Row], None]

    def submit(self, tx: Transaction, session_id: str, messages: Sequence[JsonMap]) -> Row:
        session = _locked(tx, session_id)
        turn, title = session.last_seq + 1, headline(messages[0]["content"])
        for message in messages:
            events.append(tx, session_id, turn, message)
        stand_in = {} if session.title else {"title": title, "title_source": sessions.TitleSource.MESSAGE}
        sessions.change_to(tx, session_id, status="streaming", **stand_in)
        return self._enqueue(tx, session, turn, title)

    def retry(self, tx: Transaction, session_id: str) -> Row:
        session = _locked(tx, session_id)
        if session.status == "streaming":
            raise Refusal("The agent is already working on this chat.", 409)
        if session.status != "error":
            raise Refusal("There is no failed turn to retry.")
        [failed] = runs.newest_roots(tx, 1, session_id=session_id, status="failed")
        sessions.change_to(tx, session_id, status="streaming")
        return self._enqueue(tx, session, session.last_seq, failed.title)

    def begin_step(self, tx: Transaction, run_id: str) -> Row:
        run = executing(tx, run_id)
        if run.status == "running":
            return run
        return runs.change_to(tx, run_id, status="running", started_at=run.started_at or tx.now)

    def succeed(self, tx: Transaction, run: Row) -> None:
        self._end(tx, run, "succeeded")
        self._move_on(tx, run.session_id, "idle")

    def fail(self, tx: Transaction, run_id: str, code: str, message: str) -> None:
        run = executing(tx, run_id)
        self._end(tx, run, "failed", error={"code": code, "message": message})
        events.append(tx, run.session_id, run.turn, {"type": "error", "message": message})
        self._move_on(tx, run.session_id, "error")

    def cancel(self, tx: Transaction, session_id: str, only: str | None, reply: Unfinished | None) -> bool:
        """Cancel the session's runs, or `only` one of them. False if there was nothing to cancel."""
        sessions.lock(tx, session_id)
        canceled = [run for run in runs.queue_of(tx, session_id) if only in (None, run.id)]
        for run in canceled:
            self._end(tx, run, "canceled")
            # If the count has moved on, the whole reply was stored just ahead of this transaction.
            if reply and (reply.run_id, reply.rounds) == (run.id, run.rounds):
                event_id = events.append(tx, session_id, run.turn, reply.message)
                runs.change_to(tx, run.id, reply_event_id=event_id)
        if canceled:
            self._move_on(tx, session_id, "idle")
        return bool(canceled)

    def discard(self, tx: Transaction, doomed: Sequence[Row]) -> None:
        """Stop work on runs that this transaction is about to delete."""
        for run in doomed:
            tx.after_commit(self.on_ended, run)

    def _enqueue(self, tx: Transaction, session: Row, turn: int, title: str) -> Row:
        ahead = len(runs.queue_of(tx, session.id))
        if ahead >= MAX_QUEUED_TURNS:
            raise Refusal(f"{ahead} messages are already waiting in this chat. Wait, or stop it.", 429)
        if ahead:
            return runs.create(tx, session, turn=turn, title=title, status="queued", segment=0)
        run = runs.create(tx, session, turn=turn, title=title, status="claimed", segment=1)
        tx.after_commit(self.on_claimed, run)
        return run

    def _end(self, tx: Transaction, run: Row, status: str, **values: JsonMap) -> None:
        ended = runs.change_to(tx, run.id, status=status, finished_at=tx.now, open_calls=[], **values)
        tx.after_commit(self.on_ended, ended)
        # Providers reject a history in which a call has no result.
        for call in run.open_calls:
            outcome = {"error": INTERRUPTED, "meta": {"interrupted": True}}
            events.append(tx, run.session_id, run.turn, tool_result(call, outcome))

    def _move_on(self, tx: Transaction, session_id: str, resting_status: str) -> None:
        queue = runs.queue_of(tx, session_id)
        if not queue:
            sessions.change_to(tx, session_id, status=resting_status)
        elif all(run.status == "queued" for run in queue):
            claimed = runs.change_to(tx, queue[0].id, status="claimed", segment=queue[0].segment + 1)
            tx.after_commit(self.on_claimed, claimed)


def executing(tx: Transaction, run_id: str) -> Row:
    """The run, with its session locked. Every write by a step starts here, so none can follow a Stop."""
    run = runs.lock_with_session(tx, run_id)
    if run is None or run.status not in runs.EXECUTING:
        raise RunOver
    return run


def tool_result(call: JsonMap, outcome: JsonMap) -> JsonMap:
    return {"type": "tool_result", "toolCallId": call["id"], "name": call["name"], **outcome}


def _locked(tx: Transaction, session_id: str) -> Row:
    if (session := sessions.lock(tx, session_id)) is None:
        raise Refusal("Session not found.", 404)
    return session
