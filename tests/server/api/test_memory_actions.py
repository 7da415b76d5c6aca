from seed_agents.protocol import actions as a
from seed_agents.protocol.frames import AccountChanged
from tests.support.agents_server import refusal, watching
from tests.support.tool_calls import AWKWARD_NAMES, by_hand, read


async def test_files_keep_their_own_names_and_bytes(client, agent_id):
    contents = {name: f"\ufeff{name}\r\n" for name in AWKWARD_NAMES} | {"in/data": b"\xff\0", "in/empty": ""}
    for path, content in contents.items():
        await client.send(a.WriteAgentMemoryFile(agent_id=agent_id, path=path, content=content))
    listed = await client.send(a.ListAgentMemory(agent_id=agent_id))
    assert [entry.path for entry in listed.entries] == sorted([*contents, "in"])
    assert {entry.mime_type for entry in listed.entries if entry.path in AWKWARD_NAMES} == {"text/plain"}
    for path, content in contents.items():
        file = (await client.send(a.ReadAgentMemoryFile(agent_id=agent_id, path=path))).file
        assert (file.content if file.encoding == "utf8" else file.data) == content


async def test_each_change_is_announced(client, agent_id):
    async with watching(client, f"agents/{agent_id}") as watch:
        for action in (
            a.WriteAgentMemoryFile(agent_id=agent_id, path="a/b", content="x"),
            a.DeleteAgentMemoryFile(agent_id=agent_id, path="a"),
        ):
            await client.send(action)
            frame = await watch.until(lambda frame: isinstance(frame, AccountChanged))
            assert frame.value.reason == "agent-memory-changed"
    assert not (await client.send(action)).deleted


async def test_what_cannot_be_done_is_refused(server, client, agent_id):
    await client.send(a.WriteAgentMemoryFile(agent_id=agent_id, path="folder/large", content=""))
    with (server.data_dir / "server" / "memory" / agent_id / "folder/large").open("wb") as file:
        file.truncate(101 << 20)
    for action, fields, status in [
        (a.ReadAgentMemoryFile, {"path": "missing"}, 404),
        (a.ReadAgentMemoryFile, {"path": "folder"}, 400),
        (a.ReadAgentMemoryFile, {"path": "folder/large"}, 413),
        (a.ListAgentMemoryDir, {"path": "missing"}, 404),
        (a.ListAgentMemoryDir, {"path": "folder/large"}, 400),
        (a.WriteAgentMemoryFile, {"path": "../beside", "content": ""}, 400),
        (a.DeleteAgentMemoryFile, {"path": "/"}, 400),
    ]:
        assert (await refusal(client, action(agent_id=agent_id, **fields))).status == status


async def test_ten_thousand_files_are_all_listed(server, client, agent_id, session_id):
    (folder := server.data_dir / "server" / "memory" / agent_id / "many").mkdir(parents=True)
    for number in range(10_000):
        (folder / f"{number:05}.md").write_text("x")
    everything = await client.send(a.ListAgentMemory(agent_id=agent_id))
    assert (len(everything.entries), everything.total_bytes, everything.truncated) == (10_001, 10_000, False)
    top = await client.send(a.ListAgentMemoryDir(agent_id=agent_id))
    assert ([entry.entry_count for entry in top.entries], top.totals.files) == ([10_000], 10_000)

    first = (await client.send(by_hand(session_id, read("~/memory/many")))).output
    second = (
        await client.send(by_hand(session_id, read("~/memory/many", offset=first["nextOffset"])))
    ).output
    paths = [entry["path"] for entry in first["entries"] + second["entries"]]
    assert paths == [f"many/{number:05}.md" for number in range(len(paths))]
