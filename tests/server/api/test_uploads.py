import os
import random

import pytest

from seed_agents.protocol import actions as a
from tests.support.agents_server import refusal


@pytest.fixture
def target(agent_id):
    return a.MemoryTarget(agent_id=agent_id, path="in/plan #2 (50%).bin")


async def begin(client, target, size):
    return (await client.send(a.BeginFileUpload(target=target, size=size))).upload_id


def chunk(upload_id, offset, content):
    return a.AppendFileUploadChunk(upload_id=upload_id, offset=offset, content=content)


async def upload(client, target, data):
    begun = await client.send(a.BeginFileUpload(target=target, size=len(data)))
    for offset in range(0, len(data), begun.max_chunk_bytes):
        await client.send(chunk(begun.upload_id, offset, data[offset : offset + begun.max_chunk_bytes]))
    return await client.send(a.CommitFileUpload(upload_id=begun.upload_id))


@pytest.mark.parametrize("size", [0, 9 << 20])
async def test_a_file_reaches_either_target_whole(client, agent_id, session_id, target, size):
    data = random.Random(1).randbytes(size)
    entry = (await upload(client, target, data)).entry
    file = (await client.send(a.ReadAgentMemoryFile(agent_id=agent_id, path=target.path))).file
    assert (entry.path, entry.size, file.data or b"") == (target.path, size, data)

    attachment = (
        await upload(client, a.AttachmentTarget(session_id=session_id, name="봄.pdf"), data)
    ).attachment
    reply = await client.send(a.ReadSessionAttachment(session_id=session_id, attachment_id=attachment.id))
    assert (attachment.name, attachment.mime_type, reply.data) == ("봄.pdf", "application/pdf", data)


async def test_a_wrong_step_is_refused_and_the_upload_goes_on(client, target):
    upload_id = await begin(client, target, 4)
    commit = a.CommitFileUpload(upload_id=upload_id)
    assert (await client.send(chunk(upload_id, 0, b"ab"))).received == 2
    wrong = chunk(upload_id, 0, b"ab"), chunk(upload_id, 3, b"d"), chunk(upload_id, 2, b"cde"), commit
    assert [(await refusal(client, action)).status for action in wrong] == [409, 409, 413, 400]
    await client.send(chunk(upload_id, 2, b"cd"))
    assert (await client.send(commit)).entry.size == 4
    assert (await refusal(client, commit)).status == 404


async def test_an_upload_and_its_target_are_hidden_from_others(server, client, session_id, target):
    upload_id = await begin(client, target, 0)
    async with server.client() as stranger:
        for action in (
            a.BeginFileUpload(target=target, size=0),
            a.BeginFileUpload(target=a.AttachmentTarget(session_id=session_id, name="x"), size=0),
            chunk(upload_id, 0, b""),
            a.CommitFileUpload(upload_id=upload_id),
            a.AbortFileUpload(upload_id=upload_id),
        ):
            assert (await refusal(stranger, action)).status == 404


async def test_limits_are_met_before_any_bytes_are_sent(server, client, agent_id, session_id, target):
    for aim, size, status in [
        (target, 2**31 + 1, 413),
        (target, -1, 400),
        (a.AttachmentTarget(session_id=session_id, name="x"), (100 << 20) + 1, 413),
        (a.MemoryTarget(agent_id=agent_id, path="../beside"), 1, 400),
    ]:
        assert (await refusal(client, a.BeginFileUpload(target=aim, size=size))).status == status
    aborted, idle, *_ = [await begin(client, target, 1) for _ in range(8)]
    assert (await refusal(client, a.BeginFileUpload(target=target, size=1))).status == 429

    unfinished = server.data_dir / "server" / "unfinished"
    os.utime(unfinished / idle, (0, 0))
    await client.send(a.AbortFileUpload(upload_id=aborted))
    await begin(client, target, 1)
    assert not any((unfinished / name).exists() for name in (aborted, idle))
