"""Downloads and conditional uploads, on our server and on one that has neither ranges nor versions."""

import asyncio
import random

import pytest

from seed_agents.client import AgentsClient, Refusal
from seed_agents.client.download import download
from seed_agents.client.many_files import downloads, writing
from seed_agents.client.upload import CHUNK_BYTES, upload
from seed_agents.client.versions import current_version
from seed_agents.protocol import actions as a
from seed_agents.protocol.keys import KeyPair
from tests.support.old_server import OldServer, old_server

LARGE = random.Random(1).randbytes(2 * CHUNK_BYTES + 5)


class OldMemory(OldServer):
    """Like Seed's own, it ignores fields that it does not know and drops a byte order mark from text."""

    def __init__(self):
        super().__init__()
        self.files, self.times = {}, {}

    def entry(self, path):
        return {"path": path, "type": "file", "size": len(self.files[path]), "updatedAt": self.times[path]}

    def write(self, path, content):
        self.files[path], self.times[path] = content, len(self.actions)
        return {"agentId": "g", "entry": self.entry(path)}

    def answer(self, action):
        match action["_"]:
            case "ListAgentMemory":
                return {"agentId": "g", "entries": list(map(self.entry, self.files)), "totalBytes": 0}
            case "ReadAgentMemoryFile":
                data = self.files[action["path"]]
                body = {"encoding": "binary", "data": data}
                if b"\0" not in data:
                    body = {"encoding": "utf8", "content": data.decode("utf-8-sig")}
                return {"agentId": "g", "file": self.entry(action["path"]) | body}
            case "WriteAgentMemoryFile":
                return self.write(action["path"], action["content"])
            case "BeginFileUpload":
                self.arriving = action["target"]["path"], bytearray()
            case "AppendFileUploadChunk":
                self.arriving[1].extend(action["content"])
            case "CommitFileUpload":
                return self.write(self.arriving[0], bytes(self.arriving[1]))
        return {"uploadId": "u", "maxChunkBytes": CHUNK_BYTES, "received": 0}


@pytest.fixture(params=["ours", "old"])
async def anywhere(request, client, agent_id):
    if request.param == "ours":
        yield client, agent_id
        return
    async with old_server(OldMemory()) as peer, AgentsClient(peer.url, KeyPair.generate()) as other:
        yield other, "g"


async def put(client, agent_id, data, if_version=None, meanwhile=None):
    async def content():
        yield data
        if meanwhile:
            await client.send(a.WriteAgentMemoryFile(agent_id=agent_id, path="a/b", content=meanwhile))

    target = a.MemoryTarget(agent_id=agent_id, path="a/b", if_version=if_version)
    await upload(client, target, len(data), content())


async def get(client, agent_id, *limits):
    return b"".join([chunk async for chunk in (await download(client, agent_id, "a/b")).chunks(*limits)])


async def test_a_file_and_any_range_of_it_come_back_exactly(anywhere):
    for data in (b"", b"plain\r\n", b"\xef\xbb\xbf", "\ufeff봄\r\n".encode(), LARGE):
        await put(*anywhere, data)
        assert await get(*anywhere) == data
        assert (await download(*anywhere, "a/b")).size == len(data)
    for start, end in [(0, 1), (CHUNK_BYTES - 1, CHUNK_BYTES + 1), (len(LARGE) - 1, 2**40), (2**40, None)]:
        assert await get(*anywhere, start, end) == LARGE[start:end]


async def test_many_files_come_back_exactly(anywhere):
    files = {"a": b"", "b": b"\xef\xbb\xbfMarked", "c": LARGE, "d": b"\0", "e": b"last"}
    async with writing(*anywhere) as write:
        for path, content in files.items():
            await write(path, content)
    assert {path: await file.whole() async for path, file in downloads(*anywhere, list(files))} == files


async def test_a_refused_batch_names_the_file_at_fault(client, agent_id):
    with pytest.raises(Refusal, match="The memory file “a/b” was refused"):
        async with writing(client, agent_id) as write:
            for path in ("a", "a/b", "c"):
                await write(path, b"x")


async def test_a_write_for_another_version_stores_nothing(anywhere):
    assert await current_version(*anywhere, "a/b") == a.NO_FILE
    await put(*anywhere, b"one", a.NO_FILE)
    version = (await download(*anywhere, "a/b")).version
    assert await current_version(*anywhere, "a/b") == version
    for data, expected, meanwhile, words in [
        (b"new", a.NO_FILE, None, "already exists"),
        (b"new", version, b"two", "changed or deleted"),
        (b"", version, None, "changed or deleted"),
    ]:
        with pytest.raises(Refusal, match=words) as refused:
            await put(*anywhere, data, expected, meanwhile)
        assert refused.value.status == 412
    assert await get(*anywhere) == b"two"
    await put(*anywhere, b"new", await current_version(*anywhere, "a/b"))
    assert await get(*anywhere) == b"new"


async def test_of_many_writers_with_one_version_one_wins(client, agent_id):
    await put(client, agent_id, b"0")
    version = await current_version(client, agent_id, "a/b")
    writes = [
        a.WriteAgentMemoryFile(agent_id=agent_id, path="a/b", content=str(number), if_version=version)
        for number in range(1, 10)
    ]
    results = await asyncio.gather(*map(client.send, writes), return_exceptions=True)
    [winner] = [
        write for write, result in zip(writes, results, strict=True) if not isinstance(result, Refusal)
    ]
    assert await get(client, agent_id) == winner.content.encode()


async def test_a_download_never_mixes_two_versions(client, agent_id):
    await put(client, agent_id, LARGE)
    chunks = (await download(client, agent_id, "a/b")).chunks()
    await anext(chunks)
    await put(client, agent_id, LARGE[::-1])
    with pytest.raises(Refusal, match="changed"):
        await anext(chunks)
