"""The tools of the MCP servers that an agent has enabled, as its callables."""

import asyncio
import json
import time
from dataclasses import dataclass
from functools import partial

from sqlalchemy import Row

from seed_agents.protocol import cbor
from seed_agents.protocol.approvals import ANY_MCP_TOOL, mcp_name
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.tools import Tool
from seed_agents.server.mcp import results
from seed_agents.server.mcp.listing import function_names
from seed_agents.server.mcp.target import CannotConnect, McpFailure
from seed_agents.server.store import custom_tools, mcp_servers
from seed_agents.server.store.database import Transaction
from seed_agents.server.tools.context import Binding, ToolContext, ToolError
from seed_agents.server.tools.documents import LONGEST_SUMMARY

LONGEST_PROGRESS = 2000
PROGRESS_EVERY = 0.1
_NEW_SESSION = "The server had ended this chat's session, so what earlier calls set up there may be gone."


@dataclass(frozen=True)
class RemoteTool:
    server: Row
    remote_name: str
    tool: Tool


def of_agent(tx: Transaction, agent: Row) -> list[RemoteTool]:
    """From the stored lists, so that a server that is down holds up no turn."""
    taken = {row.name for row in custom_tools.contracts(tx, agent.id)}
    found = []
    for name in dict.fromkeys(cbor.decode(agent.definition).get("mcpServers", ())):
        if server := mcp_servers.records.find(tx, agent.account, name):
            names = function_names(name, (tool["name"] for tool in server.tools), taken)
            taken.update(names.values())
            found += [
                RemoteTool(server, it["name"], _tool(names[it["name"]], name, it)) for it in server.tools
            ]
    return found


async def bindings(context: ToolContext) -> list[Binding]:
    if not context.definition.get("mcpServers"):
        return []
    # Whatever a server says of a tool is only a hint, so every call has the effect "once".
    return [
        Binding(
            each.tool,
            partial(_run, each),
            check=partial(_check, each.tool.input),
            also_known_as=(ANY_MCP_TOOL, mcp_name(each.server.name, each.remote_name)),
        )
        for each in await context.server.db.read(of_agent, context.agent)
    ]


def _tool(name: str, server: str, listed: JsonMap) -> Tool:
    description = listed.get("description") or f"The tool {listed['name']} of the MCP server {server}."
    summary = description.partition("\n")[0][:LONGEST_SUMMARY]
    return Tool(
        name, name, description, listed["inputSchema"], summary=summary, output=listed.get("outputSchema")
    )


async def _check(schema: JsonMap, arguments: JsonMap) -> list[str]:
    return await asyncio.to_thread(results.schema_problems, schema, arguments)


async def _run(remote: RemoteTool, context: ToolContext, arguments: JsonMap) -> JsonMap:
    server, started, shown_at = remote.server, time.monotonic(), 0.0
    try:
        json.dumps(arguments)
    except TypeError:
        raise ToolError(
            f"The input of {remote.tool.name} must be JSON, which has no bytes or links."
        ) from None

    def show(progress: str) -> None:
        nonlocal shown_at
        if time.monotonic() - shown_at >= PROGRESS_EVERY:
            shown_at = time.monotonic()
            context.show_output(progress[:LONGEST_PROGRESS])

    chat = context.session_id or (context.run.id if context.run else context.agent.id)
    try:
        answer = await context.server.mcp.call(server, chat, remote.remote_name, arguments, show)
    except McpFailure as failure:
        what = "cannot be reached, so nothing ran" if isinstance(failure, CannotConnect) else "gave no result"
        raise ToolError(f"The MCP server {server.name} {what}. {failure}", 502) from None
    note = f" {_NEW_SESSION}" if answer.in_new_session else ""
    if answer.result.get("isError"):
        raise ToolError(answer.target.scrubbed(results.complaint_in(answer.result)) + note)
    return await results.output_of(context, answer.result, remote.tool.output) | {
        "summary": f"Ran {remote.remote_name[:128]} on {server.name}.{note}",
        "durationMs": round((time.monotonic() - started) * 1000),
    }
