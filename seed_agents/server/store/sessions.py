"""Sessions, apart from their events."""

import heapq
import re
from collections.abc import Sequence
from enum import StrEnum
from functools import cache
from itertools import islice
from typing import Any
from uuid import uuid4

from sqlalchemy import ColumnElement, Row, Select, bindparam, delete, func, insert, select, tuple_, update

from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.records import SessionCursor, SessionInfo
from seed_agents.protocol.teams import SUBAGENTS_CHANGED
from seed_agents.server.live.hub import Notice, change, chat_topics, hint, session_hint
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import clamp, present, wire_form
from seed_agents.server.store.tables import SESSION_IS_KEPT, sessions
from seed_agents.server.text import headline


class TitleSource(StrEnum):
    PERSON = "person"
    AGENT = "agent"
    MESSAGE = "message"
    """The start of the first message, standing in until the model has been asked for a title."""


_FORK_NUMBER = re.compile(r"^Fork \d+: ")
_KEPT = select(sessions).where(SESSION_IS_KEPT)
_GET = select(sessions).filter_by(id=bindparam("id"))
_FIND = _GET.where(SESSION_IS_KEPT)
_KEPT_AMONG = _KEPT.where(sessions.c.id.in_(bindparam("ids", expanding=True)))
_KEPT_CHILDREN = _KEPT.where(sessions.c.parent_session_id.in_(bindparam("ids", expanding=True)))
_INSERT = insert(sessions).returning(sessions)
_UPDATE = update(sessions).filter_by(id=bindparam("session_id")).returning(sessions)
_COUNT = select(func.count()).where(
    sessions.c.agent_id == bindparam("agent_id"), sessions.c.parent_session_id.is_(None)
)
_COUNT_OF_VISITOR = _COUNT.where(sessions.c.visitor == bindparam("visitor"))
_columns_on_wire = wire_form(sessions, SessionInfo)


def find(tx: Transaction, session_id: str) -> Row | None:
    return tx.first(_FIND, id=session_id)


def get(tx: Transaction, session_id: str) -> Row:
    return tx.one(_GET, id=session_id)


def require(tx: Transaction, session_id: str) -> Row:
    """For one that may have been deleted since the work on it began."""
    if session := find(tx, session_id):
        return session
    raise Refusal("Session not found.", 404)


def count(tx: Transaction, agent_id: str, visitor: str | None) -> int:
    return tx.one(_COUNT_OF_VISITOR if visitor else _COUNT, agent_id=agent_id, visitor=visitor)[0]


def page(
    tx: Transaction,
    limit: int,
    *,
    top_level: bool,
    cursor: SessionCursor | None = None,
    where: ColumnElement[bool] | None = None,
    **equal: str,
) -> Sequence[Row]:
    """The most recently changed sessions whose columns match `equal`."""
    after = cursor and {"updated_before": clamp(cursor.updated_before, 2**53), "id_before": cursor.id_before}
    query = _page_query(tuple(equal), top_level, cursor is not None)
    return tx.all(query if where is None else query.where(where), limit=limit, **equal, **(after or {}))


def merged(pages: Sequence[Sequence[Row]], limit: int) -> list[Row]:
    """One page out of several. Each came straight off an index, which a single query's OR would not."""
    newest = heapq.merge(*pages, key=lambda session: (session.updated_at, session.id), reverse=True)
    return list(islice(newest, limit))


@cache
def _page_query(columns: tuple[str, ...], top_level: bool, has_cursor: bool) -> Select:
    recency = (sessions.c.updated_at, sessions.c.id)
    query = _KEPT.filter_by(**{name: bindparam(name) for name in columns})
    if top_level:
        query = query.where(sessions.c.parent_session_id.is_(None))
    if has_cursor:
        query = query.where(tuple_(*recency) < tuple_(bindparam("updated_before"), bindparam("id_before")))
    return query.order_by(*(column.desc() for column in recency)).limit(bindparam("limit"))


def children(tx: Transaction, session_id: str) -> Sequence[Row]:
    return kept_children(tx, [session_id])


def kept_children(tx: Transaction, parent_ids: Sequence[str]) -> Sequence[Row]:
    return tx.all(_KEPT_CHILDREN, ids=parent_ids)


def kept_among(tx: Transaction, session_ids: Sequence[str]) -> Sequence[Row]:
    return tx.all(_KEPT_AMONG, ids=session_ids)


def move(tx: Transaction, session_id: str, project_id: str | None) -> None:
    """To another project, with all the sessions below it."""
    change_to(tx, session_id, project_id=project_id)
    for child in children(tx, session_id):
        move(tx, child.id, project_id)


def successors(tx: Transaction, session_id: str) -> Sequence[Row]:
    """Oldest first."""
    return tx.all(select(sessions).filter_by(predecessor_id=session_id).order_by(sessions.c.created_at))


def create(tx: Transaction, agent: Row, title: str | None, visitor: str | None = None, **values: Any) -> Row:
    titled = {"title": title, "title_source": title and TitleSource.PERSON}
    return _create(tx, account=agent.account, agent_id=agent.id, visitor=visitor, **titled, **values)


def create_beside(tx: Transaction, other: Row, title: str, **values: Any) -> Row:
    """A session that a model or a trigger opened, of the same agent and project as `other`."""
    same: dict[str, Any] = {
        name: getattr(other, name, None) for name in ("account", "agent_id", "visitor", "project_id")
    }
    return _create(tx, title=title, title_source=TitleSource.AGENT, **same | values)


def _create(tx: Transaction, status: str = "idle", **values: Any) -> Row:
    stamps = {"created_at": tx.now, "updated_at": tx.now}
    session_id = str(uuid4())
    if values["visitor"]:
        # If its family began with its first fork, the visitor would learn of one that they cannot open.
        values = _first_of_family(session_id) | values
    session = tx.one(_INSERT, id=session_id, status=status, last_seq=0, **stamps, **values)
    _announce(tx, session, "session-created")
    return session


def count_child(tx: Transaction, session_id: str, by: int) -> None:
    change_to(tx, session_id, child_session_count=(get(tx, session_id).child_session_count or 0) + by or None)


def begin_family(tx: Transaction, session_id: str) -> None:
    _relink(tx, session_id, **_first_of_family(session_id))


def _first_of_family(session_id: str) -> JsonMap:
    return {"family_id": session_id, "fork_place": 0}


def count_fork(tx: Transaction, fork: Row, by: int) -> None:
    """On its original, unless that is a visitor's who cannot open the fork."""
    original = get(tx, fork.forked_from_id)
    if original.visitor == fork.visitor:
        _relink(tx, original.id, fork_count=(original.fork_count or 0) + by or None)


def unlink_forks(tx: Transaction, session: Row) -> None:
    """Before it is deleted: from its forks, and from its own original."""
    for fork in tx.all(select(sessions.c.id).filter_by(forked_from_id=session.id)):
        _relink(tx, fork.id, forked_from_id=None)
    if session.forked_from_id:
        count_fork(tx, session, -1)


def _relink(tx: Transaction, session_id: str, **values: Any) -> None:
    """Nothing has happened in the session itself, so it keeps its place in lists."""
    _announce(tx, tx.one(_UPDATE, session_id=session_id, **values), "session-updated")


def link_to_newest_successor(tx: Transaction, session_id: str) -> None:
    links = [
        each.continued_from | {"sessionId": each.id, "title": each.title}
        for each in successors(tx, session_id)
    ]
    change_to(tx, session_id, continued_to=links[-1] if links else None)


def change_to(tx: Transaction, session_id: str, **values: Any) -> Row:
    session = tx.one(_UPDATE, session_id=session_id, updated_at=tx.now, **values)
    _announce(tx, session, "session-updated")
    return session


def numbered(title: str, fork_number: int | None) -> str:
    """A fork's title. The number comes first, because lists cut off the end."""
    return headline(f"Fork {fork_number}: {_FORK_NUMBER.sub('', title)}") if fork_number else title


def describe(tx: Transaction, session_id: str, *, title: str | None, description: str | None) -> Row | None:
    """Apply what a model wrote. A title that a person typed stays."""
    session = find(tx, session_id)
    if session is None:
        return None
    values = present(description=description)
    if title and session.title_source != TitleSource.PERSON:
        values |= {"title": numbered(title, session.fork_number), "title_source": TitleSource.AGENT}
    return change_to(tx, session_id, **values)


def remove(tx: Transaction, session: Row) -> None:
    tx.execute(delete(sessions).filter_by(id=session.id))
    tx.publish(session_hint(session, "session-deleted"))
    if session.run_id:
        tx.publish(hint(session.account, SUBAGENTS_CHANGED))


def info(session: Row) -> JsonMap:
    fields = _columns_on_wire(session)
    if session.message_at:
        fields["activity"] = {"messageAt": session.message_at, "messageFrom": session.message_from}
    return fields


def change_notice(session: Row) -> Notice:
    return change(f"sessions/{session.id}", info(session), *chat_topics(session))


def _announce(tx: Transaction, session: Row, reason: str) -> None:
    notice = change_notice(session)
    tx.publish(notice)
    tx.publish(session_hint(session, reason, session=notice.frame["value"]))
