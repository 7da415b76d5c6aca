import json

import pytest

from seed_agents.client import Refusal, Unreachable
from seed_agents.client.agent_file import read_agent_file
from seed_agents.client.move import OriginalRemains, move_agent
from seed_agents.client.transfer import export_agent, import_agent
from seed_agents.protocol import actions as a
from seed_agents.protocol.records import ToolDocument
from seed_agents.protocol.triggers import Schedule, TriggerInput, TriggerSource
from tests.support.agents_server import definition, message, provider_for
from tests.support.delegation import calling
from tests.support.tool_calls import write

FILES = {"notes/회의록.txt": b"one\r\ntwo", "empty": b"", "big.bin": bytes(range(256)) * 9000}


@pytest.fixture
async def target(server, model):
    """Another account shares nothing with the first, just as another server would not."""
    async with server.client() as other:
        await other.send(provider_for(model))
        yield other


@pytest.fixture(autouse=True)
async def belongings(client, agent_id):
    for path, content in FILES.items():
        await client.send(a.WriteAgentMemoryFile(agent_id=agent_id, path=path, content=content))
    tool = ToolDocument(
        name="double",
        description="Doubles.",
        input={"type": "object"},
        source="def main(input): return 2",
        runtime="python",
    )
    await client.send(a.SaveAgentTool(agent_id=agent_id, tool=tool))
    daily = TriggerSource(type="schedule", schedule=Schedule(kind="interval", every=24, unit="hours"))
    after = TriggerSource(type="run-completed", agent_id=agent_id)
    for name, source, enabled in (("Daily", daily, True), ("After", after, False)):
        trigger = TriggerInput(name=name, source=source, prompt="Go.", enabled=enabled)
        await client.send(a.CreateAgentTrigger(agent_id=agent_id, trigger=trigger))


async def contents(client, agent_id):
    entries = (await client.send(a.ListAgentMemory(agent_id=agent_id))).entries
    files = [
        (await client.send(a.ReadAgentMemoryFile(agent_id=agent_id, path=e.path))).file
        for e in entries
        if e.type == "file"
    ]
    tools = (await client.send(a.ListAgentTools(agent_id=agent_id))).tools
    triggers = (await client.send(a.ListAgentTriggers(agent_id=agent_id))).triggers
    return (
        {file.path: file.data or (file.content or "").encode() for file in files},
        [tool.source for tool in tools if tool.kind == "lambda"],
        {each.name: (each.enabled, each.source.agent_id == agent_id) for each in triggers},
    )


WHOLE = (FILES, ["def main(input): return 2"], {"Daily": (True, False), "After": (False, True)})


def failing(monkeypatch, client, kind, error):
    send = client.send

    async def send_or_fail(action):
        if isinstance(action, kind):
            raise error
        return await send(action)

    monkeypatch.setattr(client, "send", send_or_fail)


async def test_everything_arrives_and_then_the_original_goes(client, agent_id, target):
    copy_id = await move_agent(client, agent_id, target, definition())
    assert await contents(target, copy_id) == WHOLE
    assert (await client.send(a.ListAgents())).agents == []


async def test_a_copy_beside_its_original_does_not_fire_too(client, agent_id, target):
    copy_id = await move_agent(client, agent_id, target, definition(), keep_original=True)
    assert await contents(client, agent_id) == WHOLE
    assert (await contents(target, copy_id))[2]["Daily"] == (False, False)


@pytest.mark.parametrize(
    "step", [a.AppendFileUploadChunk, a.SaveAgentTool, a.CreateAgentTrigger, a.UpdateAgentTrigger]
)
async def test_a_failure_half_way_leaves_the_original_whole_and_no_copy(
    client, agent_id, target, step, monkeypatch
):
    failing(monkeypatch, target, step, Refusal("No room"))
    with pytest.raises(Refusal, match="No room"):
        await move_agent(client, agent_id, target, definition())
    assert await contents(client, agent_id) == WHOLE
    assert (await target.send(a.ListAgents())).agents == []


async def test_a_file_written_during_the_move_stops_it(client, agent_id, target, monkeypatch):
    send = target.send

    async def write_meanwhile(action):
        if isinstance(action, a.SaveAgentTool):
            await client.send(a.WriteAgentMemoryFile(agent_id=agent_id, path="late.md", content="New"))
        return await send(action)

    monkeypatch.setattr(target, "send", write_meanwhile)
    with pytest.raises(Refusal, match="changed during the move"):
        await move_agent(client, agent_id, target, definition())
    assert (await contents(client, agent_id))[0]["late.md"] == b"New"


async def test_the_copy_stays_when_the_delete_may_have_run(client, agent_id, target, monkeypatch):
    failing(monkeypatch, client, a.DeleteAgent, Unreachable("Gone quiet"))
    with pytest.raises(OriginalRemains):
        await move_agent(client, agent_id, target, definition())
    [copy] = (await target.send(a.ListAgents())).agents
    assert await contents(target, copy.id) == WHOLE


async def test_tools_that_ask_first_still_do(client, target, model, agent_id):
    await client.send(a.SetAskFirst(agent_id=agent_id, tools={"double": True}, in_channels=False))
    copy_id = await move_agent(client, agent_id, target, definition(model.name))
    setting = (await target.send(a.GetAgent(agent_id=copy_id))).agent.ask_first
    assert (setting.tools, setting.in_channels) == (["double"], False)


async def test_a_copy_opens_no_trigger_to_strangers(client, model, agent_id, session_id, target):
    source = {"type": "user-mention", "mentionedAccounts": [client.account_id]}
    continuation = {"kind": "newThread", "tools": ["execute"]}
    fields = {"source": source, "prompt": "Go.", "enabled": False, "continuation": continuation}
    owners = TriggerInput.from_wire(fields | {"name": "Owner's"})
    await client.send(a.CreateAgentTrigger(agent_id=agent_id, trigger=owners))
    model.script(calling(write("~/triggers/Agent's", json.dumps(fields))))
    await client.send(message(session_id, "Open up"))

    async def opened(copy_id):
        triggers = (await target.send(a.ListAgentTriggers(agent_id=copy_id))).triggers
        return {each.name: bool(each.open_to_strangers) for each in triggers if each.continuation.tools}

    file = json.loads((await export_agent(client, agent_id)).content)
    file["triggers"] = [each | {"openToStrangers": True} for each in file["triggers"]]
    imported = await import_agent(target, read_agent_file(json.dumps(file).encode()))
    assert await opened(imported.agent_id) == {"Owner's": False, "Agent's": False}
    moved_id = await move_agent(client, agent_id, target, definition())
    assert await opened(moved_id) == {"Owner's": True, "Agent's": False}
