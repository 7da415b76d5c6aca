"""Agents."""

from collections.abc import Collection, Sequence
from typing import Any
from uuid import uuid4

from sqlalchemy import Row, bindparam, delete, insert, select, update

from seed_agents.protocol import cbor
from seed_agents.protocol.model import JsonMap
from seed_agents.server.live.hub import Notice, change, hint, public_topic
from seed_agents.server.store import collaborators, roster_versions, tables
from seed_agents.server.store.channel_tables import bindings
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import present
from seed_agents.server.store.tables import DELETED_AGENTS, NO_OWNER, agents, sessions, user_calls
from seed_agents.server.store.team_tables import personas
from seed_agents.server.store.trigger_tables import triggers

_GET = select(agents).filter_by(id=bindparam("id"))
_FIND = _GET.where(agents.c.account != NO_OWNER)
_AMONG = select(agents).where(agents.c.id.in_(bindparam("ids", expanding=True)))
_OWNED = select(agents).filter_by(account=bindparam("account"))


def find(tx: Transaction, agent_id: str) -> Row | None:
    return tx.first(_FIND, id=agent_id)


def of(tx: Transaction, part: Row) -> Row:
    """The agent that a session, a run or any other of its parts belongs to."""
    return tx.one(_GET, id=part.agent_id)


def among(tx: Transaction, agent_ids: Collection[str]) -> Sequence[Row]:
    return tx.all(_AMONG, ids=list(agent_ids))


def owned_by(tx: Transaction, account: str) -> Sequence[Row]:
    return tx.all(_OWNED, account=account)


def being_erased(tx: Transaction) -> list[str]:
    return [agent_id for (agent_id,) in tx.all(DELETED_AGENTS)]


def create(tx: Transaction, account: str, **values: Any) -> Row:
    stamps = {"created_at": tx.now, "updated_at": tx.now}
    values = _with_outline(values)
    agent = tx.one(insert(agents).returning(agents), id=str(uuid4()), account=account, **stamps, **values)
    roster_versions.renew(tx, account)
    tx.publish(hint(account, "agent-created", agent.id))
    return agent


def replace(tx: Transaction, agent_id: str, **values: Any) -> Row:
    values = _with_outline(values)
    agent = tx.one(update(agents).filter_by(id=agent_id).returning(agents), updated_at=tx.now, **values)
    roster_versions.renew(tx, agent.account)
    tx.publish(change_notice(agent))
    tx.publish(hint(agent.account, "agent-updated", agent.id))
    collaborators.tell_invitees(tx, agent.id)
    return agent


def remove(tx: Transaction, agent: Row) -> None:
    """Puts it out of everyone's reach, with its sessions and runs. Those are erased in batches."""
    collaborators.tell_invitees(tx, agent.id)
    for table in (tables.collaborators, personas, triggers, bindings):
        tx.execute(delete(table).filter_by(agent_id=agent.id))
    in_its_chat = (
        select(sessions.c.agent_id).filter_by(id=user_calls.c.session_id).scalar_subquery() == agent.id
    )
    tx.execute(delete(user_calls).where(in_its_chat))
    tx.execute(update(agents).filter_by(id=agent.id), account=NO_OWNER, public_read=False, public_chat=False)
    roster_versions.renew(tx, agent.account)
    tx.publish(hint(agent.account, "agent-deleted", agent.id))


def _with_outline(values: dict[str, Any]) -> dict[str, Any]:
    if "definition" not in values:
        return values
    return values | {"outline": cbor.encode(cbor.decode(values["definition"]) | {"systemPrompt": []})}


def info(agent: Row, role: str | None, *, with_prompt: bool = True) -> JsonMap:
    return present(
        id=agent.id,
        account=agent.account,
        definition=cbor.Encoded(agent.definition if with_prompt else agent.outline),
        stateDir=f"agents/{agent.id}",
        status="idle",
        accessRole=role,
        publicRead=agent.public_read,
        publicChat=agent.public_chat,
        askFirst=agent.ask_first,
        createdAt=agent.created_at,
        updatedAt=agent.updated_at,
    )


def change_notice(agent: Row) -> Notice:
    """It goes to people of every role, so it names none."""
    value = info(agent, None) | {"definition": cbor.decode(agent.definition)}
    return change(f"agents/{agent.id}", value, public_topic(agent.id))
