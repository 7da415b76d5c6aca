"""Deleting a session: its work stops, and the sessions around it stay whole."""

from sqlalchemy import Row

from seed_agents.server.runs import endings
from seed_agents.server.store import runs, sessions
from seed_agents.server.store.database import Transaction


def delete_session(tx: Transaction, session: Row) -> None:
    endings.cancel(tx, {}, home_session_id=session.id)
    for child in sessions.children(tx, session.id):
        runs.make_root(tx, child.run_id)
        sessions.change_to(tx, child.id, parent_session_id=None)
    runs.remove_at_home(tx, session.id)
    sessions.remove(tx, session)
    if session.parent_session_id:
        sessions.count_child(tx, session.parent_session_id, -1)
    if session.predecessor_id and sessions.lock(tx, session.predecessor_id):
        sessions.link_to_newest_successor(tx, session.predecessor_id)
