"""Actions on an agent's memory. They need the store only for the access check."""

import asyncio
from contextlib import suppress
from itertools import islice

from seed_agents.protocol import actions as a
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.server.api.call import Call
from seed_agents.server.tools import files
from seed_agents.server.tools.context import ToolContext
from seed_agents.server.tools.memory import Memory, parts_of
from seed_agents.server.tools.seed import ipfs

MAX_LISTED = 20_000
MAX_READ_BYTES = 100 * 1024 * 1024


async def list_all(call: Call, action: a.ListAgentMemory) -> JsonMap:
    entries, truncated = await asyncio.to_thread(_everything, _context(call).memory)
    return {
        "agentId": action.agent_id,
        "entries": entries,
        "totalBytes": _size(entries),
        "truncated": truncated,
    }


async def list_folder(call: Call, action: a.ListAgentMemoryDir) -> JsonMap:
    listing = await asyncio.to_thread(_folder, _context(call).memory, "/".join(parts_of(action.path or "")))
    return {"agentId": action.agent_id, **listing}


async def read(call: Call, action: a.ReadAgentMemoryFile) -> JsonMap:
    return {
        "agentId": action.agent_id,
        "file": await asyncio.to_thread(_file, call, action.path, action.offset, action.length),
    }


async def write(call: Call, action: a.WriteAgentMemoryFile) -> JsonMap:
    return {
        "agentId": action.agent_id,
        "entry": await files.save(_context(call), action.path, action.content, action.if_version),
    }


async def read_many(call: Call, action: a.ReadAgentMemoryFiles) -> JsonMap:
    return {"agentId": action.agent_id, "files": await asyncio.to_thread(_files, call, action.paths)}


async def write_many(call: Call, action: a.WriteAgentMemoryFiles) -> JsonMap:
    await files.save_all(_context(call), [(each.path, each.content) for each in action.files])
    return {"agentId": action.agent_id}


async def delete(call: Call, action: a.DeleteAgentMemoryFile) -> JsonMap:
    existed = await files.delete(_context(call), action.path)
    return {"agentId": action.agent_id, "path": "/".join(parts_of(action.path)), "deleted": existed}


async def download(call: Call, action: a.DownloadAgentMemoryFile) -> JsonMap:
    path = action.path or "downloads/"
    entry, source = await files.download(_context(call), action.url, path, action.if_version)
    return {"agentId": action.agent_id, "entry": entry, **source}


async def publish(call: Call, action: a.UploadAgentMemoryFileToIpfs) -> JsonMap:
    """A person asks for this, so the agent's grants do not come into it."""
    return {"agentId": action.agent_id, **await ipfs.publish_from_memory(_context(call), action.path)}


def _context(call: Call) -> ToolContext:
    return ToolContext(call.server, call.resource, actor="user")


def _everything(memory: Memory) -> tuple[list[JsonMap], bool]:
    entries = list(islice(memory.walk(), MAX_LISTED + 1))
    return sorted(entries[:MAX_LISTED], key=lambda entry: entry["path"]), len(entries) > MAX_LISTED


def _folder(memory: Memory, path: str) -> JsonMap:
    found = memory.entries(path)
    entries = [
        entry | {"entryCount": memory.count(entry["path"])} if entry["type"] == "dir" else entry
        for entry in found[:MAX_LISTED]
    ]
    listing = {
        "path": path,
        "entries": entries,
        "totalBytes": _size(found),
        "truncated": len(found) > MAX_LISTED,
    }
    if not path:
        everything, truncated = _everything(memory)
        count = sum(entry["type"] == "file" for entry in everything)
        listing["totals"] = {"bytes": _size(everything), "files": count, "truncated": truncated}
    return listing


def _files(call: Call, paths: list[str]) -> list[JsonMap]:
    found, room = [], a.BATCH_BYTES
    for path in paths:
        found.append(_file(call, path, 0, room))
        if not (room := room - len(found[-1]["data"])):
            break
    return found


def _file(call: Call, path: str, offset: int | None, most: int | None) -> JsonMap:
    with _context(call).memory.open(path) as (entry, file):
        start = min(offset or 0, entry["size"])
        length = entry["size"] - start
        if most is not None:
            length = min(length, most)
        if length > MAX_READ_BYTES:
            limit = f"{MAX_READ_BYTES >> 20} MiB that one reply holds"
            raise Refusal(f"{path} is larger than the {limit}. Read it in ranges.", 413)
        call.claim_reply(length)
        file.seek(start)
        data = file.read(length)
    del entry["type"]
    if offset is not None or most is not None:
        return entry | {"encoding": "binary", "data": data, "offset": start}
    entry["size"] = len(data)
    with suppress(UnicodeDecodeError):
        if b"\0" not in data:
            return entry | {"encoding": "utf8", "content": data.decode()}
    return entry | {"encoding": "binary", "data": data}


def _size(entries: list[JsonMap]) -> int:
    return sum(entry["size"] for entry in entries)
