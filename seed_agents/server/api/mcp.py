"""Actions on an account's MCP servers."""

from sqlalchemy import Row

from seed_agents.protocol import actions as a
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.mcp import (
    LONGEST_NAME,
    TRANSPORTS,
    check_header,
    clean_url,
    secret_name,
    valid_name,
)
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.records import McpConfig
from seed_agents.server.api.call import Call
from seed_agents.server.mcp.listing import function_names
from seed_agents.server.mcp.pool import MCP_SERVER_GONE
from seed_agents.server.store import mcp_servers
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.named import providers, secrets
from seed_agents.server.store.rows import present

MOST_HEADERS = 16


def list_all(tx: Transaction, call: Call, _action: a.ListMcpServers) -> JsonMap:
    return {"servers": [_info(server) for server in mcp_servers.records.all(tx, call.account)]}


def save(tx: Transaction, call: Call, action: a.SetMcpServer) -> Row:
    if action.name != (valid := valid_name(action.name)):
        raise Refusal(
            f"An MCP server's name has up to {LONGEST_NAME} lower-case letters, digits, - or _, "
            f"such as “{valid or 'wiki'}”."
        )
    old = mcp_servers.records.find(tx, call.account, action.name)
    server = mcp_servers.save(tx, call.account, action.name, _checked(action.config))
    if old and old.config != server.config:
        _release(tx, call, old, set(old.config["secretRefs"].values()))
    return server


def find(tx: Transaction, call: Call, action: a.RefreshMcpServer) -> Row:
    return mcp_servers.require(tx, call.account, action.name)


async def discover(call: Call, server: Row) -> JsonMap:
    if (found := await call.server.mcp.discover(server)) is None:
        raise Refusal(f"“{server.name}” has just been removed.", 404)
    return {"server": _info(found)}


def delete(tx: Transaction, call: Call, action: a.DeleteMcpServer) -> JsonMap:
    server = mcp_servers.require(tx, call.account, action.name)
    mcp_servers.remove(tx, server)
    # By their metadata, since the secrets of `wiki-staging` start as those of `wiki` do.
    labelled = {
        it.name for it in secrets.all(tx, call.account) if (it.details or {}).get("server") == server.name
    }
    _release(tx, call, server, labelled | set(server.config["secretRefs"].values()))
    return {"name": server.name}


def _release(tx: Transaction, call: Call, server: Row, secret_names: set[str]) -> None:
    """Ends its sessions, and drops those of its own secrets that nothing uses any more."""
    tx.tell(MCP_SERVER_GONE, server.id)
    users = (*mcp_servers.records.all(tx, call.account), *providers.all(tx, call.account))
    for name in secret_names - {name for user in users for name in user.config["secretRefs"].values()}:
        if name.startswith(secret_name(server.name, "")):
            secrets.remove(tx, call.account, name)


def _checked(config: McpConfig) -> JsonMap:
    transport = (config.transport or "").strip().lower() or None
    if transport not in (None, *TRANSPORTS):
        raise Refusal(f"The transport must be {' or '.join(TRANSPORTS)}, or left out to try both.")
    headers, secret_refs = _checked_headers(config.headers), _checked_headers(config.secret_refs)
    names = [name.lower() for name in (*headers, *secret_refs)]
    if len(set(names)) < len(names):
        raise Refusal("A header is given twice.")
    return present(url=clean_url(config.url), transport=transport, headers=headers, secretRefs=secret_refs)


def _checked_headers(given: dict[str, str] | None) -> dict[str, str]:
    headers = {name.strip(): value.strip() for name, value in (given or {}).items()}
    if len(headers) > MOST_HEADERS:
        raise Refusal(f"An MCP server can have {MOST_HEADERS} headers, and as many secret ones.")
    for name, value in headers.items():
        check_header(name, value)
    return headers


def _info(server: Row) -> JsonMap:
    config, names = server.config, function_names(server.name, (tool["name"] for tool in server.tools))
    return {
        "id": server.id,
        "name": server.name,
        "url": config["url"],
        "transport": server.transport,
        "headerNames": list(config["headers"]),
        "secretHeaderNames": list(config["secretRefs"]),
        "hasSecrets": bool(config["secretRefs"]),
        "tools": [tool | {"toolName": names[tool["name"]]} for tool in server.tools],
        "status": server.status,
        "createdAt": server.created_at,
        "updatedAt": server.updated_at,
    }
