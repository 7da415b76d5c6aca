"""Sending a file of any size, one chunk in memory at a time."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable
from contextlib import suppress

from seed_agents.client.client import AgentsClient
from seed_agents.client.versions import require_version
from seed_agents.protocol.actions import (
    AbortFileUpload,
    AppendFileUploadChunk,
    AttachmentTarget,
    BeginFileUpload,
    CommitFileUpload,
    CommittedReply,
    MemoryTarget,
    UploadSessionAttachment,
    WriteAgentMemoryFile,
)
from seed_agents.protocol.errors import SeedAgentsError

# Each chunk is signed on the event loop, and copied a few times on its way out. With its envelope it stays
# under 1 MiB, from which the allocator would map fresh pages for every copy.
CHUNK_BYTES = 1_000_000


async def upload(
    client: AgentsClient, target: MemoryTarget | AttachmentTarget, size: int, content: AsyncIterable[bytes]
) -> CommittedReply:
    """Stores all `size` bytes of `content`, or nothing. A target's `if_version` holds on any server."""
    if not size:
        return await _store_empty(client, target)
    begun = await client.send(BeginFileUpload(target=target, size=size))
    upload_id, offset = begun.upload_id, 0
    try:
        async for chunk in _in_chunks(content, min(CHUNK_BYTES, begun.max_chunk_bytes)):
            await client.send(AppendFileUploadChunk(upload_id=upload_id, offset=offset, content=chunk))
            offset += len(chunk)
        if isinstance(target, MemoryTarget):
            await require_version(client, target)
        return await client.send(CommitFileUpload(upload_id=upload_id))
    except BaseException:
        # An account has only a few open uploads, and an abandoned one would count for an hour.
        with suppress(SeedAgentsError):
            await asyncio.shield(client.send(AbortFileUpload(upload_id=upload_id)))
        raise


async def _store_empty(client: AgentsClient, target: MemoryTarget | AttachmentTarget) -> CommittedReply:
    """Seed's own server will not begin an upload of no bytes."""
    if isinstance(target, MemoryTarget):
        await require_version(client, target)
        write = WriteAgentMemoryFile(
            agent_id=target.agent_id, path=target.path, content=b"", if_version=target.if_version
        )
        return CommittedReply(entry=(await client.send(write)).entry)
    attach = UploadSessionAttachment(
        session_id=target.session_id, name=target.name, mime_type=target.mime_type, content=b""
    )
    return CommittedReply(attachment=(await client.send(attach)).attachment)


async def _in_chunks(content: AsyncIterable[bytes], size: int) -> AsyncGenerator[bytes]:
    held = bytearray()
    async for piece in content:
        held += piece
        while len(held) >= size:
            yield bytes(held[:size])
            del held[:size]
    if held:
        yield bytes(held)
