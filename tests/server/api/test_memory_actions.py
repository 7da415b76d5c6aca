from seed_agents.protocol import actions as a
from seed_agents.protocol.frames import AccountChanged
from tests.support.agents_server import refusal, watching
from tests.support.tool_calls import AWKWARD_NAMES, by_hand, read


def batch(agent_id, files):
    new = [a.NewFile(path=path, content=content) for path, content in files.items()]
    return a.WriteAgentMemoryFiles(agent_id=agent_id, files=new)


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
            batch(agent_id, {"a/c": b"x", "a/d": b"y"}),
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
        (a.ReadAgentMemoryFiles, {"paths": ["missing"]}, 404),
        (a.ReadAgentMemoryFiles, {"paths": ["folder"]}, 400),
        (a.ReadAgentMemoryFiles, {"paths": ["../beside"]}, 400),
        (a.WriteAgentMemoryFiles, {"files": [a.NewFile(path="../beside", content=b"")]}, 400),
        (a.WriteAgentMemoryFiles, {"files": [a.NewFile(path="folder", content=b"")]}, 400),
        (a.ListAgentMemoryDir, {"path": "missing"}, 404),
        (a.ListAgentMemoryDir, {"path": "folder/large"}, 400),
        (a.WriteAgentMemoryFile, {"path": "../beside", "content": ""}, 400),
        (a.DeleteAgentMemoryFile, {"path": "/"}, 400),
    ]:
        assert (await refusal(client, action(agent_id=agent_id, **fields))).status == status


async def test_a_batch_is_read_only_as_far_as_its_limit(client, agent_id):
    await client.send(batch(agent_id, {"a": b"one", "b": bytes(a.BATCH_BYTES), "c": b""}))
    files = (await client.send(a.ReadAgentMemoryFiles(agent_id=agent_id, paths=[*"cabc"]))).files
    assert [(file.path, file.size, len(file.data)) for file in files] == [
        ("c", 0, 0),
        ("a", 3, 3),
        ("b", a.BATCH_BYTES, a.BATCH_BYTES - 3),
    ]


async def test_a_batch_of_none_or_too_many_is_refused(client, agent_id):
    for count in (0, a.BATCH_FILES + 1):
        files = [a.NewFile(path="a", content=b"")] * count
        for action in (
            a.WriteAgentMemoryFiles.model_construct(agent_id=agent_id, files=files),
            a.ReadAgentMemoryFiles.model_construct(agent_id=agent_id, paths=["a"] * count),
        ):
            refused = await refusal(client, action)
            assert refused.status == 400 and ("at most 200" if count else "at least 1") in refused.message
    assert (await client.send(a.ListAgentMemory(agent_id=agent_id))).entries == []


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
