"""Agents as definitions: their handles, and whether they inherit a model."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Row, bindparam, insert, select, update

from seed_agents.server.store import roster_versions
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.tables import agents
from seed_agents.server.store.team_tables import personas

HOST = "(roles)"
"""In place of a handle, which it cannot be: marks the agent that built-in roles work in outside any chat."""

_FIND = select(personas).filter_by(agent_id=bindparam("agent_id"))
_OWNED = (
    select(
        *(each for each in agents.c if each.name != "definition"),
        personas.c.handle,
        personas.c.stand_in_model,
    )
    .outerjoin(personas, personas.c.agent_id == agents.c.id)
    .where(agents.c.account == bindparam("account"))
    .order_by(agents.c.created_at, agents.c.id)
)


def agents_of(tx: Transaction, account: str) -> Sequence[Row]:
    """Oldest first, each with `handle` and `stand_in_model`, and without `definition`."""
    return tx.all(_OWNED, account=account)


def put(tx: Transaction, agent: Row, **values: Any) -> None:
    if tx.first(_FIND, agent_id=agent.id):
        tx.execute(update(personas).filter_by(agent_id=agent.id), **values)
    else:
        tx.execute(insert(personas), agent_id=agent.id, account=agent.account, **values)
    roster_versions.renew(tx, agent.account)
