"""Tool calls that a person made. A row lasts from the call's event until its result's."""

from collections.abc import Collection, Sequence
from uuid import uuid4

from sqlalchemy import Row, bindparam, delete, insert, select

from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.server.store import events, sessions
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.tables import user_calls

INTERRUPTED = {
    "error": "Interrupted before it returned. It may have partly taken effect.",
    "meta": {"interrupted": True},
}
_IN_SESSION = select(user_calls).filter_by(session_id=bindparam("session_id"))


def refuse_if_open(tx: Transaction, session_id: str) -> None:
    if is_open_in(tx, session_id):
        raise Refusal("A tool is running in this chat. Wait for it, or stop it.", 409)


def begin(tx: Transaction, session_id: str, name: str, arguments: object, sender: JsonMap) -> Row:
    session = sessions.require(tx, session_id)
    if session.status == "streaming":
        raise Refusal("The agent is working on this chat. Wait for it, or stop it.", 409)
    refuse_if_open(tx, session_id)
    values = {"session_id": session_id, "id": f"user_{uuid4().hex}", "name": name, "sender": sender}
    call = tx.one(
        insert(user_calls).returning(user_calls), worker=tx.worker, turn=session.last_seq + 1, **values
    )
    event = {"type": "tool_call", "actor": "user", "id": call.id, "name": name, "input": arguments}
    events.append(tx, session_id, call.turn, event | {"meta": sender})
    return call


def finish(tx: Transaction, call: Row, outcome: JsonMap) -> str | None:
    """Returns the result's event id, or None if the session has been deleted."""
    if tx.first(delete(user_calls).filter_by(id=call.id).returning(user_calls.c.id)) is None:
        return None
    event = {"type": "tool_result", "actor": "user", "toolCallId": call.id, "name": call.name, **outcome}
    event_id = events.append(tx, call.session_id, call.turn, event | {"meta": call.sender | outcome["meta"]})
    sessions.change_to(tx, call.session_id)
    return event_id


def all_open(tx: Transaction) -> Sequence[Row]:
    return tx.all(select(user_calls))


def is_open_in(tx: Transaction, session_id: str) -> bool:
    return tx.first(_IN_SESSION, session_id=session_id) is not None


def interrupt_those_of(tx: Transaction, workers: Collection[str]) -> None:
    for call in all_open(tx):
        if call.worker in workers:
            finish(tx, call, INTERRUPTED)
