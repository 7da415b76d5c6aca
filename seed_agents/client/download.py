"""Reading a memory file of any size. A server that reads ranges sends a chunk at a time; others, all of it.

file = await download(client, agent_id, path)
await upload(other_client, target, file.size, file.chunks())
"""

from codecs import BOM_UTF8
from collections.abc import AsyncGenerator

from seed_agents.client.client import AgentsClient
from seed_agents.client.upload import CHUNK_BYTES
from seed_agents.client.versions import version_of
from seed_agents.protocol.actions import ReadAgentMemoryFile
from seed_agents.protocol.errors import Changed
from seed_agents.protocol.records import MemoryFile


class Download:
    def __init__(self, client: AgentsClient, agent_id: str, first: MemoryFile) -> None:
        self._client = client
        self._agent_id = agent_id
        self._start = _bytes_of(first)
        self.path = first.path
        self.size = len(self._start) if first.offset is None else first.size
        self.mime_type = first.mime_type
        self.version = version_of(first)

    async def chunks(self, start: int = 0, end: int | None = None) -> AsyncGenerator[bytes]:
        """The bytes from `start` up to `end`. Raises `Changed` rather than mix two versions of the file."""
        end = self.size if end is None else min(end, self.size)
        while start < end:
            stop = min(start + CHUNK_BYTES, end)
            chunk = self._start[start:stop] or await self._read(start, stop - start)
            start += len(chunk)
            yield chunk

    async def whole(self) -> bytes:
        return b"".join([chunk async for chunk in self.chunks()])

    async def _read(self, offset: int, length: int) -> bytes:
        file = await _read_range(self._client, self._agent_id, self.path, offset, length)
        if version_of(file) != self.version or not file.data:
            raise Changed(self.path)
        return file.data


async def download(client: AgentsClient, agent_id: str, path: str) -> Download:
    """A file of one chunk takes this one request."""
    return Download(client, agent_id, await _read_range(client, agent_id, path, 0, CHUNK_BYTES))


async def _read_range(client: AgentsClient, agent_id: str, path: str, offset: int, length: int) -> MemoryFile:
    read = ReadAgentMemoryFile(agent_id=agent_id, path=path, offset=offset, length=length)
    return (await client.send(read)).file


def _bytes_of(file: MemoryFile) -> bytes:
    if file.content is None:
        return file.data or b""
    data = file.content.encode()
    # Seed's own server drops a byte order mark from text, but still counts it.
    return BOM_UTF8 + data if file.size == len(BOM_UTF8) + len(data) else data
