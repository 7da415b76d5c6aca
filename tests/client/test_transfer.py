import json
from collections import Counter

import pytest

from seed_agents.client import Refusal, agent_file
from seed_agents.client.agent_file import read_agent_file
from seed_agents.client.transfer import export_agent, import_agent, not_carried_over
from seed_agents.protocol import actions as a
from seed_agents.protocol.triggers import TriggerInput, TriggerSource
from tests.client.test_agent_file import BARE, SECRET, file_with
from tests.client.test_move import WHOLE, belongings, contents, target  # noqa: F401
from tests.support.agents_server import definition


async def test_an_agent_arrives_whole_with_its_triggers_off(client, agent_id, target):  # noqa: F811
    await client.send(a.SetAskFirst(agent_id=agent_id, tools={"execute": True}))
    assert read_agent_file((await export_agent(client, agent_id)).content).memory == []
    file = read_agent_file((await export_agent(client, agent_id, with_memory=True)).content)
    imported = await import_agent(target, file, name="Twin")
    assert await contents(target, imported.agent_id) == (
        *WHOLE[:2],
        {"Daily": (False, False), "After": (False, True)},
    )
    old = (await client.send(a.GetAgent(agent_id=agent_id))).agent
    new = (await target.send(a.GetAgent(agent_id=imported.agent_id))).agent
    assert (new.definition, new.ask_first) == (
        old.definition.model_copy(update={"name": "Twin"}),
        old.ask_first,
    )
    assert imported.refused == []


async def test_no_secret_is_exported(client, agent_id, monkeypatch):
    hook = TriggerInput(
        name="Hook", source=TriggerSource(type="webhook"), prompt=f"See https://u:{SECRET}@a.test"
    )
    made = await client.send(a.CreateAgentTrigger(agent_id=agent_id, trigger=hook))
    address = f"https://a.test/agents/api/webhooks/{made.trigger.id}/{made.webhook_secret}"
    await client.send(a.WriteAgentMemoryFile(agent_id=agent_id, path="hook.md", content=f"Für {address}"))
    prompt = f"Read [the feed](https://a.test/?api_key={SECRET})."
    changed = definition(system_prompt=prompt, metadata={"mine": SECRET}, unheard_of=SECRET)
    await client.send(a.UpdateAgent(agent_id=agent_id, definition=changed))

    content = (await export_agent(client, agent_id, with_memory=True)).content
    assert SECRET.encode() not in content and made.webhook_secret.encode() not in content
    assert "the prompt, the trigger Hook, ~/memory/hook.md" in not_carried_over(read_agent_file(content))[0]
    monkeypatch.setattr(agent_file, "MAX_MEMORY_BYTES", 1000)
    with pytest.raises(Refusal, match="without its memory"):
        await export_agent(client, agent_id, with_memory=True)


async def test_what_a_server_refuses_undoes_the_import_unless_skipped(target):  # noqa: F811
    odd = {"name": "Odd", "source": {"type": "eclipse"}, "prompt": "Go."}
    theirs = BARE["definition"] | {
        "signingKeys": ["mine"],
        "mcpServers": ["wiki"],
        "metadata": {"hostsRoles": True},
    }
    file = read_agent_file(file_with(triggers=[odd], definition=theirs))
    with pytest.raises(Refusal, match="“Odd”"):
        await import_agent(target, file)
    imported = await import_agent(target, file, skip_refused=True)
    assert ["“Odd”" in each for each in imported.refused] == [True]
    clash = [{"path": "a", "text": ""}, {"path": "a/b", "text": ""}]
    with pytest.raises(Refusal, match="a/b"):
        await import_agent(target, read_agent_file(file_with(memory=clash)), skip_refused=True)
    [agent] = (await target.send(a.ListAgents())).agents
    assert not (agent.definition.key_names or agent.definition.mcp_servers or agent.definition.metadata)


async def test_small_memory_files_share_requests(client, monkeypatch):
    sizes = {f"a/{number:03}": number % 7 for number in range(a.BATCH_FILES + 50)}
    sizes |= {"b": a.BATCH_BYTES // 2, "c": a.BATCH_BYTES // 2, "d": a.BATCH_BYTES + 1, "e": 0}
    memory = [{"path": path, "text": f"{path}\0".ljust(size, ".")[:size]} for path, size in sizes.items()]
    sent, send = Counter(), client.send
    monkeypatch.setattr(client, "send", lambda action: sent.update([type(action)]) or send(action))
    imported = await import_agent(client, read_agent_file(file_with(memory=memory)))
    assert (sent[a.WriteAgentMemoryFiles], sent[a.WriteAgentMemoryFile], sent[a.BeginFileUpload]) == (2, 2, 1)
    exported = await export_agent(client, imported.agent_id, with_memory=True)
    assert json.loads(exported.content)["memory"] == memory
    assert sent[a.ReadAgentMemoryFiles] == 4
    assert sent[a.ReadAgentMemoryFile] <= 3
