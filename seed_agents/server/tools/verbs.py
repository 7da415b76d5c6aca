"""Checks a call against the registry and carries it out."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from seed_agents.protocol import cbor
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.tools import TOOLS
from seed_agents.server.live.hub import hint
from seed_agents.server.runs.titles import headline
from seed_agents.server.store import agents, sessions
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import present
from seed_agents.server.tools.context import ToolContext, ToolError

MEMORY = "~/memory/"
SELF = "~/self"
LONGEST_COMPLAINT = 300

_VALIDATORS = {name: Draft202012Validator(tool.input) for name, tool in TOOLS.items()}


async def invoke(context: ToolContext, name: str, arguments: Any) -> JsonMap:
    if name not in TOOLS:
        raise ToolError(f"There is no tool named “{name}”. The tools are: {', '.join(TOOLS)}.")
    if not isinstance(arguments, dict):
        raise ToolError(f"The arguments were not a valid JSON object. Call {name} again with one.")
    if problem := best_match(_VALIDATORS[name].iter_errors(arguments)):
        # The message quotes the value first and gives the reason last.
        raise ToolError(f"Invalid arguments at {problem.json_path}: {problem.message[-LONGEST_COMPLAINT:]}")
    return await VERBS[name](context, arguments)


async def read(context: ToolContext, arguments: JsonMap) -> JsonMap:
    address = arguments["address"].strip()
    if address.rstrip("/") == SELF:
        return await context.server.db.read(_describe_self, context.run.agent_id)
    path = _memory_path(address, f"You can read {MEMORY}<path> and {SELF}.")
    memory = context.server.memory_of(context.run.agent_id)
    return await asyncio.to_thread(memory.read, path, int(arguments.get("options", {}).get("offset", 0)))


async def write(context: ToolContext, arguments: JsonMap) -> JsonMap:
    path = _memory_path(arguments["address"].strip(), f"You can write to {MEMORY}<path>.")
    memory = context.server.memory_of(context.run.agent_id)
    if arguments.get("options", {}).get("delete"):
        output = await asyncio.to_thread(memory.delete, path)
    elif "content" in arguments:
        output = await asyncio.to_thread(memory.write, path, arguments["content"])
    else:
        raise ToolError("Give the file's content, or set options.delete to remove it.")
    context.server.hub.publish(hint(context.run.account, "agent-memory-changed", context.run.agent_id))
    return output


async def status(context: ToolContext, arguments: JsonMap) -> JsonMap:
    title, description = headline(arguments.get("title", "")), arguments.get("description")
    if not title and description is None:
        raise ToolError("Give a title, a description or both.")
    session = await context.server.db.write(
        sessions.describe, context.run.session_id, title=title, description=description
    )
    if session is None:
        raise ToolError("This chat has been deleted.")
    kept = " It keeps the title that a person gave it." if title and session.title != title else ""
    return present(summary=f"Updated the chat.{kept}", title=session.title, description=session.description)


VERBS: dict[str, Callable[[ToolContext, JsonMap], Awaitable[JsonMap]]] = {
    "read": read,
    "write": write,
    "status": status,
}


def _memory_path(address: str, advice: str) -> str:
    if not f"{address}/".startswith(MEMORY):
        raise ToolError(f"“{address}” is not an address that works here. {advice}")
    return address[len(MEMORY) :]


def _describe_self(tx: Transaction, agent_id: str) -> JsonMap:
    if (agent := agents.find(tx, agent_id)) is None:
        raise ToolError("This agent has been deleted.")
    definition = cbor.decode(agent.definition) | {"systemPrompt": agent.prompt}
    return {"summary": f"You are {definition['name']}.", "agentId": agent.id, "definition": definition}
