"""Exporting an agent without its secrets, and importing one.

export = await export_agent(client, agent_id, with_memory=True)
imported = await import_agent(other, read_agent_file(export.content), model_provider="local", model="qwen3")
"""

import asyncio
from base64 import b64encode
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from seed_agents.client import agent_file
from seed_agents.client.agent_file import AgentFile, LeftOut
from seed_agents.client.blanking import blanked
from seed_agents.client.blueprint import (
    ITSELF,
    Blueprint,
    add_tool,
    add_trigger,
    memory_files,
    new_agent,
    read_blueprint,
)
from seed_agents.client.client import AgentsClient
from seed_agents.client.export import file_name
from seed_agents.client.many_files import downloads, writing
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap, json_text

_TOO_MUCH_MEMORY = (
    f"An agent's file can hold {agent_file.MAX_MEMORY_BYTES >> 20} MiB of memory, in "
    f"{agent_file.MAX_MEMORY_FILES:,} files. Export this agent without its memory, or move it."
)
_NOT_THERE = (400, 404)
"""How a server refuses a tool or a trigger that it has no means for."""


@dataclass(frozen=True)
class Exported:
    file_name: str
    content: bytes


@dataclass(frozen=True)
class Imported:
    agent_id: str
    refused: list[str]
    """A sentence for each tool and trigger that the server did not take."""


async def export_agent(client: AgentsClient, agent_id: str, *, with_memory: bool = False) -> Exported:
    blueprint = await read_blueprint(client, agent_id)
    memory = await _read_memory(client, agent_id) if with_memory else {}
    content = await asyncio.to_thread(_written, blueprint, memory)
    if len(content) > agent_file.MAX_FILE_BYTES:
        raise Refusal(_TOO_MUCH_MEMORY, 413)
    return Exported(file_name(blueprint.definition.name, ".agent.json"), content)


async def import_agent(
    client: AgentsClient, file: AgentFile, *, skip_refused: bool = False, **definition: Any
) -> Imported:
    """`definition` replaces fields of the file's. Triggers start off, and a failure leaves no agent.

    With `skip_refused`, a tool or a trigger that the server does not take is no failure.
    """
    refused: list[str] = []

    async def if_possible(adding: Awaitable[object]) -> None:
        try:
            await adding
        except Refusal as refusal:
            if not skip_refused or refusal.status not in _NOT_THERE:
                raise
            refused.append(refusal.message)

    async with new_agent(client, file.definition.model_copy(update=definition), file.ask_first) as agent_id:
        async with writing(client, agent_id) as write:
            for stored in file.memory:
                await write(stored.path, stored.content())
        for tool in file.tools:
            await if_possible(add_tool(client, agent_id, tool))
        for trigger in file.triggers:
            await if_possible(add_trigger(client, agent_id, trigger))
    return Imported(agent_id, refused)


def not_carried_over(file: AgentFile) -> list[str]:
    """What is known before importing."""
    left_out, sources = file.left_out, [each.source for each in file.triggers]
    notes = [
        left_out.signing_keys and "Its Seed accounts. Give it one on its Tools tab to let it publish.",
        left_out.mcp_servers and f"Its MCP servers: {', '.join(left_out.mcp_servers)}.",
        left_out.blanked_in
        and f"What looked like credentials, now XXXX, in: {', '.join(left_out.blanked_in)}.",
        any(each.type == "webhook" for each in sources) and "Its webhooks’ addresses. It gets new ones.",
        any(each.agent_id not in (None, ITSELF) for each in sources)
        and "Other agents that its triggers watch.",
        "Chats, collaborators, public access and channels.",
    ]
    return [note for note in notes if isinstance(note, str)]


async def _read_memory(client: AgentsClient, agent_id: str) -> dict[str, bytes]:
    entries, memory = await memory_files(client, agent_id), {}
    room = agent_file.MAX_MEMORY_BYTES
    if len(entries) > agent_file.MAX_MEMORY_FILES or sum(entry.size for entry in entries) > room:
        raise Refusal(_TOO_MUCH_MEMORY, 413)
    async for path, file in downloads(client, agent_id, [entry.path for entry in entries]):
        if (room := room - file.size) < 0:
            raise Refusal(_TOO_MUCH_MEMORY, 413)
        memory[path] = await file.whole()
    return memory


def _written(blueprint: Blueprint, memory: dict[str, bytes]) -> bytes:
    original = blueprint.definition
    left_out = LeftOut(signing_keys=len(original.key_names), mcp_servers=original.mcp_servers or [])
    fields = agent_file.tidied(AgentFile.model_construct(**dict(blueprint))).to_wire()

    def clean(part: Any, name: str) -> Any:
        if (cleaned := blanked(part)) != part:
            left_out.blanked_in.append(blanked(name))
        return cleaned

    fields["definition"] = clean(fields["definition"], "the prompt")
    for kind in ("tool", "trigger"):
        fields[f"{kind}s"] = [clean(each, f"the {kind} {each['name']}") for each in fields[f"{kind}s"]]
    fields["memory"] = [
        _stored(path, _cleaned_file(content, partial(clean, name=f"~/memory/{path}")))
        for path, content in memory.items()
    ]
    head = {"format": agent_file.FORMAT, "version": agent_file.VERSION}
    return f"{json_text(head | fields | {'leftOut': left_out.to_wire()}, indent=2)}\n".encode()


def _cleaned_file(content: bytes, clean: Callable[[str], str]) -> bytes:
    """Latin-1 shows the ASCII in text of most encodings, and gives every byte back. Binary files are kept."""
    return content if b"\0" in content else clean(content.decode("latin-1")).encode("latin-1")


def _stored(path: str, content: bytes) -> JsonMap:
    try:
        return {"path": path, "text": content.decode()}
    except UnicodeDecodeError:
        return {"path": path, "base64": b64encode(content).decode()}
