"""Reading and writing a whole memory. Small files share a request, where the server allows it."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress

from seed_agents.client.blueprint import naming
from seed_agents.client.client import AgentsClient
from seed_agents.client.download import Download, download
from seed_agents.client.upload import CHUNK_BYTES, upload
from seed_agents.protocol import actions as a
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.health import MEMORY_BATCHES


async def downloads(
    client: AgentsClient, agent_id: str, paths: Sequence[str]
) -> AsyncGenerator[tuple[str, Download]]:
    """Each path with its file, in order."""
    if not await _takes_batches(client):
        for path in paths:
            yield path, await download(client, agent_id, path)
        return
    while some := list(paths[: a.BATCH_FILES]):
        files = (await client.send(a.ReadAgentMemoryFiles(agent_id=agent_id, paths=some))).files
        for path, first in zip(some, files, strict=False):
            yield path, Download(client, agent_id, first)
        paths = paths[len(files) :]


@asynccontextmanager
async def writing(
    client: AgentsClient, agent_id: str
) -> AsyncGenerator[Callable[[str, bytes], Awaitable[None]]]:
    """Gives a function that takes a path and its content. All are stored by the time the block ends."""
    held: list[a.NewFile] = []
    most = a.BATCH_FILES if await _takes_batches(client) else 1

    async def write(path: str, content: bytes) -> None:
        if len(held) == most or len(content) + sum(len(each.content) for each in held) > a.BATCH_BYTES:
            await _write_all(client, agent_id, held)
            held.clear()
        held.append(a.NewFile(path=path, content=content))

    yield write
    await _write_all(client, agent_id, held)


async def _takes_batches(client: AgentsClient) -> bool:
    return MEMORY_BATCHES in (await client.health()).extensions


async def _write_all(client: AgentsClient, agent_id: str, files: list[a.NewFile]) -> None:
    if len(files) > 1:
        # If they are refused, sending them one by one shows which is at fault.
        with suppress(Refusal):
            await client.send(a.WriteAgentMemoryFiles(agent_id=agent_id, files=files))
            return
    for file in files:
        async with naming(f"The memory file “{file.path}”"):
            await _write(client, a.MemoryTarget(agent_id=agent_id, path=file.path), file.content)


async def _write(client: AgentsClient, target: a.MemoryTarget, content: bytes) -> None:
    async def whole() -> AsyncGenerator[bytes]:
        yield content

    # An upload takes three requests, and most files fit in one.
    if len(content) <= CHUNK_BYTES:
        await client.send(a.WriteAgentMemoryFile(agent_id=target.agent_id, path=target.path, content=content))
    else:
        await upload(client, target, len(content), whole())
