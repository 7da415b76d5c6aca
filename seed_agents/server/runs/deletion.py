"""Deleting a session or an agent: its work stops, and the sessions around it stay whole."""

from collections import Counter

from sqlalchemy import Row

from seed_agents.protocol.teams import SUBAGENTS_CHANGED
from seed_agents.server.folders import Folders
from seed_agents.server.live.hub import hint
from seed_agents.server.runs import endings
from seed_agents.server.store import agents, attachments, remains, runs, sessions
from seed_agents.server.store.database import Transaction


def delete_session(tx: Transaction, session: Row, folders: Folders) -> None:
    endings.cancel(tx, {}, home_session_id=session.id)
    children, files = sessions.children(tx, session.id), attachments.visible_from(tx, session.id)
    for heir in (*children, *sessions.successors(tx, session.id)):
        if files and heir.agent_id == session.agent_id:
            attachments.share(tx, folders, files, heir)
    for child in children:
        _set_free(tx, child)
    sessions.unlink_forks(tx, session)
    runs.remove_at_home(tx, session.id)
    sessions.remove(tx, session)
    if session.parent_session_id:
        sessions.count_child(tx, session.parent_session_id, -1)
    if session.predecessor_id and sessions.find(tx, session.predecessor_id):
        sessions.link_to_newest_successor(tx, session.predecessor_id)


def delete_agent(tx: Transaction, agent: Row) -> None:
    """If its chats are too many for one transaction, the `Eraser` sees to the rest."""
    endings.cancel(tx, {}, agent_id=agent.id)
    agents.remove(tx, agent)
    erase_some(tx, agent.id)
    tx.publish(hint(agent.account, SUBAGENTS_CHANGED))


def erase_some(tx: Transaction, agent_id: str) -> bool:
    """One batch of a deleted agent's sessions or runs. False if none are left."""
    batch = remains.Batch(tx, agent_id)
    if emptied := batch.empty_sessions():
        for child in sessions.kept_children(tx, [each.id for each in emptied]):
            _set_free(tx, child)
        lost = Counter(each.parent_session_id for each in emptied if each.parent_session_id)
        for parent in sessions.kept_among(tx, list(lost)):
            sessions.count_child(tx, parent.id, -lost[parent.id])
        batch.remove_sessions(emptied)
    batch.remove_runs()
    return batch.is_full


def _set_free(tx: Transaction, child: Row) -> None:
    runs.make_root(tx, child.run_id)
    sessions.change_to(tx, child.id, parent_session_id=None)
