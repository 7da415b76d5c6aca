"""The people that an agent's owner has invited. Those who accept are its members, with the owner."""

from collections.abc import Sequence

from sqlalchemy import Row, bindparam, delete, insert, select, update

from seed_agents.server.live.hub import Audience, hint
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.tables import agents, collaborators

PENDING, ACCEPTED = "pending", "accepted"

_OF_AGENT = select(collaborators).filter_by(agent_id=bindparam("agent_id"))
_OLDEST_FIRST = _OF_AGENT.order_by("created_at", "account_id")
_FIND = _OF_AGENT.filter_by(account_id=bindparam("account"))
_OF_ACCOUNT = select(collaborators).filter_by(account_id=bindparam("account"), status=bindparam("status"))
_INVITES = (
    _OF_ACCOUNT.join(agents)
    .add_columns(agents.c.account.label("owner"), agents.c.definition)
    .order_by(collaborators.c.created_at.desc(), collaborators.c.agent_id)
)


def find(tx: Transaction, agent_id: str, account: str) -> Row | None:
    return tx.first(_FIND, agent_id=agent_id, account=account)


def of(tx: Transaction, agent_id: str) -> Sequence[Row]:
    return tx.all(_OLDEST_FIRST, agent_id=agent_id)


def shared_with(tx: Transaction, account: str) -> dict[str, str]:
    """The account's role on each agent that it has joined, by the agent's id."""
    return {row.agent_id: row.role for row in tx.all(_OF_ACCOUNT, account=account, status=ACCEPTED)}


def invites_of(tx: Transaction, account: str) -> Sequence[Row]:
    return tx.all(_INVITES, account=account, status=PENDING)


def audience_of(tx: Transaction, agent: Row) -> Audience:
    joined = frozenset(row.account_id for row in of(tx, agent.id) if row.status == ACCEPTED)
    return Audience(agent.id, agent.account, joined, agent.public_read)


def invite(tx: Transaction, agent: Row, account: str, role: str) -> Row:
    values = {"agent_id": agent.id, "account_id": account, "role": role, "status": PENDING}
    row = tx.one(
        insert(collaborators).returning(collaborators), created_at=tx.now, updated_at=tx.now, **values
    )
    _announce_one(tx, agent, row)
    return row


def change_to(tx: Transaction, agent: Row, row: Row, **values: str) -> Row:
    statement = update(collaborators).filter_by(agent_id=agent.id, account_id=row.account_id)
    changed = tx.one(statement.returning(collaborators), updated_at=tx.now, **values)
    # First, so that someone who has just joined hears of it.
    tx.admit(audience_of(tx, agent))
    _announce_one(tx, agent, row)
    return changed


def remove(tx: Transaction, agent: Row, row: Row) -> None:
    tx.execute(delete(collaborators).filter_by(agent_id=agent.id, account_id=row.account_id))
    # First, so that someone who is leaving hears of it.
    _announce_one(tx, agent, row)
    tx.admit(audience_of(tx, agent))


def tell_invitees(tx: Transaction, agent_id: str) -> None:
    """An invitation shows the agent's name, and goes when the agent does."""
    for row in of(tx, agent_id):
        _tell_invitee(tx, row)


def announce(tx: Transaction, agent: Row) -> None:
    tx.publish(hint(agent.account, "agent-collaborators-changed", agent.id))


def _announce_one(tx: Transaction, agent: Row, row: Row) -> None:
    announce(tx, agent)
    _tell_invitee(tx, row)


def _tell_invitee(tx: Transaction, row: Row) -> None:
    if row.status == PENDING:
        tx.publish(hint(row.account_id, "agent-invites-changed"))


def has_any(tx: Transaction, agent_id: str) -> bool:
    """An invitation that has not been accepted does not count."""
    return any(each.status == ACCEPTED for each in of(tx, agent_id))
