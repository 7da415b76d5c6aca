"""Signing identities."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Row, func, select, update

from seed_agents.protocol import cbor
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.records import AgentDefinition, SigningIdentity
from seed_agents.server.live.hub import hint
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.named import NamedRecords
from seed_agents.server.store.rows import present, wire_form
from seed_agents.server.store.tables import identities

records = NamedRecords(identities)
_columns = wire_form(identities, SigningIdentity)


def info(identity: Row) -> JsonMap:
    return _columns(identity) | present(unpublished=identity.publish_at is not None or None)


def name_for(account_id: str) -> str:
    return f"hm-account-{account_id[:16]}"


def names_in(definition: JsonMap) -> list[str]:
    # The prompt is left out, as checking its blocks again is most of the work.
    return AgentDefinition.from_wire(definition | {"systemPrompt": ""}).key_names


def of_agent(tx: Transaction, agent: Row) -> list[Row]:
    """In the definition's order."""
    found = (records.find(tx, agent.account, name) for name in names_in(cbor.decode(agent.definition)))
    return [identity for identity in found if identity]


def due(tx: Transaction, limit: int) -> Sequence[Row]:
    come = select(identities).where(identities.c.publish_at <= tx.now)
    return tx.all(come.order_by(identities.c.publish_at).limit(limit))


def soonest(tx: Transaction) -> int | None:
    return tx.one(select(func.min(identities.c.publish_at)))[0]


def note(tx: Transaction, identity: Row, **values: Any) -> None:
    """Record how publishing went, which is not an edit."""
    tx.execute(update(identities).filter_by(account=identity.account, name=identity.name), **values)


def announce(tx: Transaction, account: str) -> None:
    tx.publish(hint(account, "signing-identity-changed"))
