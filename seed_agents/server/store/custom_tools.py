"""Tools that were written for an agent, or by it."""

from collections.abc import Sequence

from sqlalchemy import Row, bindparam, delete, func, insert, select, update

from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.server.live.hub import hint
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.tables import custom_tools

MOST_TOOLS = 100

_OF_AGENT = custom_tools.c.agent_id == bindparam("agent_id")
_ALL = select(custom_tools).where(_OF_AGENT).order_by(custom_tools.c.name)
_CONTRACTS = _ALL.with_only_columns(custom_tools.c.name, custom_tools.c.contract)
_FIND = _ALL.filter_by(name=bindparam("name"))
_COUNT = select(func.count()).where(_OF_AGENT)


def of(tx: Transaction, agent_id: str) -> Sequence[Row]:
    return tx.all(_ALL, agent_id=agent_id)


def contracts(tx: Transaction, agent_id: str) -> Sequence[Row]:
    """Without their sources, since every model request needs these."""
    return tx.all(_CONTRACTS, agent_id=agent_id)


def find(tx: Transaction, agent_id: str, name: str) -> Row | None:
    return tx.first(_FIND, agent_id=agent_id, name=name)


def save(tx: Transaction, agent: Row, document: JsonMap, previous_name: str | None) -> Row:
    """Adds a tool, or puts it in the place of `previous_name`."""
    contract = dict(document)
    name, source = contract.pop("name"), contract.pop("source")
    if previous_name and not find(tx, agent.id, previous_name):
        raise Refusal(f"There is no custom tool named “{previous_name}” to change.", 404)
    if name != previous_name and find(tx, agent.id, name):
        raise Refusal(f"There is a tool named “{name}” already. Edit that one, or choose another name.", 409)
    if previous_name:
        statement = update(custom_tools).filter_by(agent_id=agent.id, name=previous_name)
    elif tx.one(_COUNT, agent_id=agent.id)[0] < MOST_TOOLS:
        statement = insert(custom_tools).values(agent_id=agent.id, created_at=tx.now)
    else:
        raise Refusal(f"An agent can have {MOST_TOOLS} custom tools. Delete one first.")
    _announce(tx, agent)
    values = {"name": name, "contract": contract, "source": source, "updated_at": tx.now}
    return tx.one(statement.values(values).returning(custom_tools))


def remove(tx: Transaction, agent: Row, name: str) -> bool:
    """Whether there was such a tool."""
    statement = delete(custom_tools).filter_by(agent_id=agent.id, name=name)
    if existed := tx.first(statement.returning(custom_tools.c.name)) is not None:
        _announce(tx, agent)
    return existed


def document(tool: Row) -> JsonMap:
    return {"name": tool.name, **tool.contract, "source": tool.source}


def _announce(tx: Transaction, agent: Row) -> None:
    tx.publish(hint(agent.account, "agent-tools-changed", agent.id))
