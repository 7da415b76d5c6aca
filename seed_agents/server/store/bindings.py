"""Agents' bindings to chat channels, and the messages that each has handled."""

from collections.abc import Sequence
from typing import Any
from uuid import uuid4

from sqlalchemy import Row, delete, insert, select, update

from seed_agents.protocol.channels import BINDINGS_CHANGED
from seed_agents.protocol.times import DAY_MS
from seed_agents.server.live.hub import Notice, hint
from seed_agents.server.store.channel_tables import bindings, receipts
from seed_agents.server.store.database import Transaction

TOPIC = "channels"
"""Heard whenever the channels' keeper may have something new to do."""
RECEIPT_LIFETIME_MS = 3 * DAY_MS
"""Telegram keeps a message for one day, the longest of any platform."""


def find(tx: Transaction, binding_id: str) -> Row | None:
    return tx.first(select(bindings).filter_by(id=binding_id))


def matching(tx: Transaction, **equal: str) -> Sequence[Row]:
    return tx.all(select(bindings).filter_by(**equal).order_by(bindings.c.created_at, bindings.c.id))


def create(tx: Transaction, agent: Row, **values: Any) -> Row:
    values |= {"account": agent.account, "agent_id": agent.id, "created_at": tx.now, "updated_at": tx.now}
    binding = tx.one(insert(bindings).returning(bindings), id=str(uuid4()), status="connecting", **values)
    announce(tx, binding)
    return binding


def change_to(tx: Transaction, binding_id: str, **values: Any) -> Row | None:
    changing = update(bindings).filter_by(id=binding_id).values(updated_at=tx.now, **values)
    if binding := tx.first(changing.returning(bindings)):
        announce(tx, binding)
    return binding


def remove(tx: Transaction, binding: Row) -> None:
    tx.execute(delete(bindings).filter_by(id=binding.id))
    announce(tx, binding)


def announce(tx: Transaction, binding: Row) -> None:
    tx.publish(hint(binding.account, BINDINGS_CHANGED))
    tx.publish(Notice((TOPIC,), {"key": TOPIC}))


def has_handled(tx: Transaction, binding_id: str, key: str) -> bool:
    return tx.first(select(receipts.c.key).filter_by(binding_id=binding_id, key=key)) is not None


def note_handled(tx: Transaction, binding_id: str, key: str, member: str | None = None) -> None:
    expired = receipts.c.created_at < tx.now - RECEIPT_LIFETIME_MS
    tx.execute(delete(receipts).filter_by(binding_id=binding_id).where(expired))
    tx.execute(insert(receipts), binding_id=binding_id, key=key, member=member, created_at=tx.now)


def members_heard_since(tx: Transaction, binding_id: str, since: int) -> list[str]:
    """One entry for each message."""
    recent = receipts.c.created_at > since, receipts.c.member.is_not(None)
    return [row.member for row in tx.all(select(receipts).filter_by(binding_id=binding_id).where(*recent))]
