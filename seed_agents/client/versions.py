"""Telling whether a memory file has changed, on any server."""

from seed_agents.client.client import AgentsClient
from seed_agents.protocol.actions import (
    NO_FILE,
    ListAgentMemory,
    ListAgentMemoryDir,
    MemoryTarget,
    ReadAgentMemoryFile,
)
from seed_agents.protocol.errors import Changed, Refusal
from seed_agents.protocol.health import Health
from seed_agents.protocol.records import MemoryEntry, MemoryFile

_EXTENSION = "memory-versions"


def version_of(file: MemoryEntry | MemoryFile) -> str:
    return file.version or f"{file.updated_at}-{file.size}"


async def current_version(client: AgentsClient, agent_id: str, path: str) -> str:
    """`NO_FILE` if there is none. It reads none of the file."""
    return await _current_version(client, await client.health(), agent_id, path)


async def require_version(client: AgentsClient, target: MemoryTarget) -> None:
    """Call it just before a write. It checks `if_version` for a server that would ignore it."""
    if not target.if_version or _EXTENSION in (health := await client.health()).extensions:
        return
    if target.if_version != await _current_version(client, health, target.agent_id, target.path):
        raise Changed(target.path, expected_none=target.if_version == NO_FILE)


async def _current_version(client: AgentsClient, health: Health, agent_id: str, path: str) -> str:
    try:
        if _EXTENSION in health.extensions:
            read = ReadAgentMemoryFile(agent_id=agent_id, path=path, length=0)
            return version_of((await client.send(read)).file)
        # Seed's own server takes a backslash for a slash.
        path = "/".join(part for part in path.replace("\\", "/").split("/") if part not in ("", "."))
        listing = await client.send(
            ListAgentMemoryDir(agent_id=agent_id, path=path.rpartition("/")[0] or None)
            if health.protocol > 1
            else ListAgentMemory(agent_id=agent_id)
        )
    except Refusal as refusal:
        if refusal.status == 404:
            return NO_FILE
        raise
    return next((version_of(entry) for entry in listing.entries if entry.path == path), NO_FILE)
