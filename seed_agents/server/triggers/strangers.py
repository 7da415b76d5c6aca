"""Chats that someone on the Seed network set off. They run as a visitor's do, and may reply."""

from sqlalchemy import Row

from seed_agents.protocol.model import JsonMap
from seed_agents.server.store import firings
from seed_agents.server.store.database import Transaction

MOST_ROUNDS = 25
MOST_REPLIES = 5
"""Tries count, so this leaves room to correct one."""
_PREFIX = "firing:"


def visitor_for(trigger: Row, firing: Row) -> str | None:
    """A name that no account has and no other chat shares, so this chat sees no other."""
    return f"{_PREFIX}{firing.id}" if firing.stranger and not trigger.open_to_strangers else None


def is_stranger(visitor: str | None) -> bool:
    return visitor is not None and visitor.startswith(_PREFIX)


def reply_call(event: JsonMap) -> JsonMap:
    """The arguments of the `write` that answers an event, but for `content`."""
    parent = {"replyTo": event["comment"]["id"]} if "comment" in event else {}
    return {"address": event["resource"], "options": {"action": "comment", **parent}}


def count_reply(tx: Transaction, visitor: str) -> Row | None:
    """The firing that started the chat, or None once the trigger has been deleted."""
    return firings.count_reply(tx, visitor.removeprefix(_PREFIX))
