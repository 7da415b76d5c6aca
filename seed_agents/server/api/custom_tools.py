"""Actions on an agent's tools."""

from sqlalchemy import Row

from seed_agents.protocol import actions as a
from seed_agents.protocol import cbor
from seed_agents.protocol.cid import Cid
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.tools import TOOLS
from seed_agents.server.api.call import Call
from seed_agents.server.mcp import callables as mcp
from seed_agents.server.store import custom_tools
from seed_agents.server.store.database import Transaction
from seed_agents.server.tools import catalog, custom, documents
from seed_agents.server.tools.context import Binding, ToolContext


def find_all(tx: Transaction, call: Call, _action: a.ListAgentTools) -> dict[str, JsonMap]:
    remote = {each.tool.name: _remote(each) for each in mcp.of_agent(tx, call.resource)}
    return remote | {row.name: _stored(row) for row in custom_tools.of(tx, call.resource.id)}


async def list_all(call: Call, stored: dict[str, JsonMap]) -> JsonMap:
    context = ToolContext(call.server, call.resource)
    tools = [
        (stored.get(name) or _built_in(context, binding)) | _standing(context, binding)
        for name, binding in (await catalog.callables(context)).items()
        # One that was saved a moment ago comes with the next listing, which its hint asks for.
        if name in stored or name in TOOLS
    ]
    return {"agentId": call.resource.id, "tools": tools}


def check(action: a.SaveAgentTool) -> tuple[JsonMap, str | None]:
    if action.previous_name:
        documents.refuse_built_in(action.previous_name)
    return documents.checked(action.tool), action.previous_name


def save(tx: Transaction, call: Call, checked: tuple[JsonMap, str | None]) -> Row:
    return custom_tools.save(tx, call.resource, *checked)


async def saved(call: Call, row: Row) -> JsonMap:
    binding = custom.binding(row, await call.server.sandbox.abilities())
    standing = _standing(ToolContext(call.server, call.resource), binding)
    return {"agentId": call.resource.id, "tool": _stored(row) | standing}


def delete(tx: Transaction, call: Call, action: a.DeleteAgentTool) -> JsonMap:
    documents.refuse_built_in(action.name)
    deleted = custom_tools.remove(tx, call.resource, action.name)
    return {"agentId": call.resource.id, "name": action.name, "deleted": deleted}


def _stored(row: Row) -> JsonMap:
    return _info(custom_tools.document(row), "lambda", row.created_at, row.updated_at)


def _remote(remote: mcp.RemoteTool) -> JsonMap:
    server = remote.server
    origin = {"summary": remote.tool.summary, "server": server.name, "remoteName": remote.remote_name}
    return _info(remote.tool.contract() | origin, "mcp", server.created_at, server.updated_at)


def _built_in(context: ToolContext, binding: Binding) -> JsonMap:
    since = context.agent.created_at
    return _info(binding.tool.contract() | {"summary": binding.tool.summary}, "builtin", since, since)


def _info(document: JsonMap, kind: str, created_at: int, updated_at: int) -> JsonMap:
    document = document | {"kind": kind}
    cid = str(Cid.of_blob(cbor.encode(document)))
    return document | {"cid": cid, "createdAt": created_at, "updatedAt": updated_at}


def _standing(context: ToolContext, binding: Binding) -> JsonMap:
    return {
        "enabled": not binding.unavailable,
        "granted": binding.tool.grant in {None, *context.agent_grants},
    }
