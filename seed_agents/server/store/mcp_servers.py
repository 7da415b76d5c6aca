"""An account's MCP servers, and what was last learnt of each."""

from sqlalchemy import Row

from seed_agents.protocol import cbor
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.server.live.hub import hint
from seed_agents.server.store import agents, tables
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.named import NamedRecords

MOST_SERVERS = 64

records = NamedRecords(tables.mcp_servers)


def require(tx: Transaction, account: str, name: str) -> Row:
    if server := records.find(tx, account, name):
        return server
    raise Refusal(f"There is no MCP server named “{name}”.", 404)


def save(tx: Transaction, account: str, name: str, config: JsonMap) -> Row:
    """The tools found at one URL say nothing of another."""
    old = records.find(tx, account, name)
    if old is None and len(records.all(tx, account)) >= MOST_SERVERS:
        raise Refusal(f"An account can have {MOST_SERVERS} MCP servers. Remove one first.")
    tools = old.tools if old and old.config["url"] == config["url"] else []
    values = {"tools": tools, "status": {"state": "unknown"}, "transport": config.get("transport", "http")}
    return _announced(tx, records.put(tx, account, name, config=config, **values))


def remove(tx: Transaction, server: Row) -> None:
    _announced(tx, server)
    records.remove(tx, server.account, server.name)
    for agent, definition in _users(tx, server):
        others = [name for name in definition["mcpServers"] if name != server.name]
        agents.replace(tx, agent.id, definition=cbor.encode(definition | {"mcpServers": others}))


def note_tools(tx: Transaction, asked: Row, tools: list[JsonMap], transport: str) -> Row | None:
    return _note(tx, asked, {"state": "ok"}, tools=tools, transport=transport)


def note_failure(tx: Transaction, asked: Row, error: str) -> Row | None:
    """The last list of tools stays."""
    return _note(tx, asked, {"state": "error", "error": error})


def _note(tx: Transaction, asked: Row, status: JsonMap, **learnt: object) -> Row | None:
    """Returns the server as it now is. What was learnt under an earlier configuration is dropped."""
    old = records.find(tx, asked.account, asked.name)
    if old is None or (old.id, old.config) != (asked.id, asked.config):
        return old
    new = records.put(tx, old.account, old.name, status=status | {"checkedAt": tx.now}, **learnt)
    is_news = new.tools != old.tools or not status.items() <= old.status.items()
    return _announced(tx, new) if is_news else new


def _users(tx: Transaction, server: Row) -> list[tuple[Row, JsonMap]]:
    owned = ((agent, cbor.decode(agent.definition)) for agent in agents.owned_by(tx, server.account))
    return [(agent, fields) for agent, fields in owned if server.name in fields.get("mcpServers", ())]


def _announced(tx: Transaction, server: Row) -> Row:
    tx.publish(hint(server.account, "mcp-servers-changed"))
    for agent, _ in _users(tx, server):
        tx.publish(hint(server.account, "agent-tools-changed", agent.id))
    return server
