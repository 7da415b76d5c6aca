"""The conversations of chat channels, and what waits to be said in each."""

from collections.abc import Sequence
from typing import Any
from uuid import uuid4

from sqlalchemy import Row, delete, insert, select, union, update

from seed_agents.server.live.hub import Notice
from seed_agents.server.store import tables
from seed_agents.server.store.approval_tables import approvals
from seed_agents.server.store.approvals import PENDING
from seed_agents.server.store.bindings import TOPIC
from seed_agents.server.store.channel_tables import bindings, chats, posts
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.runs import ACTIVE

_OF_BINDING = (bindings.c[name] for name in ("agent_id", "platform", "channel_id", "user_id", "send_problem"))
_WITH_BINDING = select(chats, *_OF_BINDING).join(bindings)
_WORKING = select(tables.runs.c.channel).where(tables.runs.c.status.in_(ACTIVE))
_UNSETTLED = union(select(posts.c.chat_id), _WORKING, select(approvals.c.channel).filter_by(status=PENDING))
_DUE = union(
    _WITH_BINDING.where(chats.c.id.in_(_UNSETTLED), bindings.c.platform != "kakao"),
    _WITH_BINDING.where(chats.c.callback_by > 0),
)


def topic(chat_id: str) -> str:
    return f"{TOPIC}/{chat_id}"


def find(tx: Transaction, chat_id: str) -> Row | None:
    """With its binding's `agent_id`, `platform`, `channel_id`, `user_id` and `send_problem`."""
    return tx.first(_WITH_BINDING.where(chats.c.id == chat_id))


def of(tx: Transaction, binding_id: str, person: str) -> Row | None:
    return tx.first(_WITH_BINDING.where(chats.c.binding_id == binding_id, chats.c.person == person))


def obtain(tx: Transaction, binding_id: str, person: str) -> Row:
    if chat := of(tx, binding_id, person):
        return chat
    tx.execute(insert(chats), id=str(uuid4()), binding_id=binding_id, person=person, heard_at=tx.now)
    return obtain(tx, binding_id, person)


def latest_session_id(tx: Transaction, binding_id: str) -> str | None:
    latest = select(chats.c.session_id).filter_by(binding_id=binding_id).order_by(chats.c.heard_at.desc())
    return row.session_id if (row := tx.first(latest.limit(1))) else None


def due(tx: Transaction) -> Sequence[Row]:
    """Those that have, or will soon have, something to say and a way to say it."""
    return tx.all(_DUE)


def is_working(tx: Transaction, chat_id: str) -> bool:
    return tx.first(_WORKING.filter_by(channel=chat_id).limit(1)) is not None


def change_to(tx: Transaction, chat_id: str, **values: Any) -> None:
    tx.execute(update(chats).filter_by(id=chat_id).values(**values))
    _announce(tx, chat_id)


def follow(tx: Transaction, session_id: str, successor_id: str) -> None:
    tx.execute(update(chats).filter_by(session_id=session_id).values(session_id=successor_id))


def posts_of(tx: Transaction, chat_id: str) -> Sequence[Row]:
    return tx.all(select(posts).filter_by(chat_id=chat_id).order_by(posts.c.id))


def post(
    tx: Transaction, chat_id: str, parts: list[str], approval_id: str | None = None, asks: bool = False
) -> None:
    values = {"parts": parts, "approval_id": approval_id, "asks": asks}
    tx.execute(insert(posts), chat_id=chat_id, created_at=tx.now, sent=0, **values)
    _announce(tx, chat_id)


def advance(tx: Transaction, post: Row, sent: int, message_id: str | None = None) -> None:
    if sent == len(post.parts) and not post.approval_id:
        remove_post(tx, post)
    else:
        tx.execute(update(posts).filter_by(id=post.id).values(sent=sent, message_id=message_id))


def remove_post(tx: Transaction, post: Row) -> None:
    tx.execute(delete(posts).filter_by(id=post.id))


def _announce(tx: Transaction, chat_id: str) -> None:
    tx.publish(Notice((TOPIC, topic(chat_id)), {"key": TOPIC}))
