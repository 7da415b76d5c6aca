from hashlib import sha256

from seed_agents.protocol import actions as a
from tests.support.agents_server import create_session, log_of, refusal
from tests.support.tool_calls import AWKWARD_NAMES, attach, by_hand, message_with, read, write


def fetch(session_id, attachment):
    return a.ReadSessionAttachment(session_id=session_id, attachment_id=attachment.id)


async def test_files_keep_their_own_names_and_bytes(client, session_id):
    contents = {name: name.encode() for name in AWKWARD_NAMES} | {"../twin": b"same", "other twin": b"same"}
    attached = [await attach(client, session_id, name, data) for name, data in contents.items()]
    replies = [await client.send(fetch(session_id, each)) for each in attached]
    assert {reply.attachment.name: reply.data for reply in replies} == contents
    assert attached[0].id == sha256(AWKWARD_NAMES[0].encode()).hexdigest()
    assert await attach(client, session_id, "other twin", b"same") == attached[-1]


async def test_the_agent_is_told_of_a_file_and_can_read_and_keep_it(client, model, agent_id, session_id):
    notes = await attach(client, session_id, "notes #1.txt", "Sow in May".encode("utf-16"))
    await client.send(message_with(session_id, notes, notes))
    assert (await log_of(client, session_id))[0].attachments == [notes]
    address = model.turns[0].messages[1]["content"].split()[-1]
    assert (await client.send(by_hand(session_id, read(address)))).output["content"] == "Sow in May"
    assert (await client.send(a.ListAgentMemory(agent_id=agent_id))).entries == []
    kept = await client.send(by_hand(session_id, write("~/memory/kept/", fromAttachment=address)))
    assert (kept.output["path"], kept.output["size"]) == ("kept/notes #1.txt", notes.size)


async def test_an_attachment_is_its_sessions_own_and_goes_with_it(server, client, agent_id, session_id):
    notes, other = await attach(client, session_id, "notes", b"x"), await create_session(client, agent_id)
    for action in (fetch(other, notes), message_with(other, notes)):
        assert (await refusal(client, action)).status == 404
    assert "no attachment" in (await client.send(by_hand(other, read(f"attachment:{notes.id}")))).error

    await attach(client, other, "notes", b"x")
    folder = server.data_dir / "server" / "attachments" / agent_id
    await client.send(a.DeleteSession(session_id=session_id))
    assert [each.name for each in folder.iterdir()] == [other]
    await client.send(a.DeleteAgent(agent_id=agent_id))
    assert not folder.exists()


async def test_limits(client, session_id):
    def upload(name):
        return a.UploadSessionAttachment(session_id=session_id, name=name, content=b"")

    assert (await refusal(client, upload("two\nlines"))).status == 400
    attached = [await attach(client, session_id, str(number), b"") for number in range(200)]
    assert "at most 200" in (await refusal(client, upload("one more"))).message
    assert "at most 16" in (await refusal(client, message_with(session_id, *attached[:17]))).message
