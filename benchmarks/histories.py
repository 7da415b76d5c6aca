"""Agents and long sessions, made over the wire so that any server can be given them."""

from benchmarks import model
from seed_agents.client import AgentsClient
from seed_agents.protocol import actions as a
from seed_agents.protocol.events import ToolResult
from seed_agents.protocol.records import ProviderConfig
from tests.support.agents_server import PROVIDER, create_session, definition, message

EVENTS_PER_TURN = 100
_NOTES = "notes.md"


async def new_agent(client: AgentsClient, model_url: str) -> str:
    provider = ProviderConfig(type="custom", base_url=model_url)
    await client.send(a.SetModelProvider(name=PROVIDER, provider=provider))
    return (await client.send(a.CreateAgent(definition=definition(model.NAME)))).agent_id


async def new_session(client: AgentsClient, agent_id: str) -> str:
    """It has a title, so that no server asks the model for one."""
    return await create_session(client, agent_id, title="Benchmark")


async def tool_history(client: AgentsClient, agent_id: str, events: int) -> str:
    """A session of tool calls and their results, in turns of `EVENTS_PER_TURN` events."""
    await client.send(a.WriteAgentMemoryFile(agent_id=agent_id, path=_NOTES, content=model.REPLY))
    reads = EVENTS_PER_TURN // 2 - 1
    asking = model.read_file(_NOTES, times=reads)
    session_id = await _history(client, agent_id, asking, events // EVENTS_PER_TURN)
    log = (await client.send(a.GetSession(session_id=session_id))).events
    results = [each.event for each in log if isinstance(each.event, ToolResult)]
    # A read that failed is far smaller than the file, which would flatter the server.
    whole = [each for each in results if not each.error and model.REPLY[:40] in str(each.output)]
    assert len(whole) == events // EVENTS_PER_TURN * reads, f"{len(whole)} reads worked: {results[:1]}"
    return session_id


async def chat_history(client: AgentsClient, agent_id: str, events: int) -> str:
    """A session of short questions and 600-byte markdown replies. Each pair takes a whole turn."""
    return await _history(client, agent_id, "What should I plant next?", events // 2)


async def _history(client: AgentsClient, agent_id: str, text: str, turns: int) -> str:
    session_id = await new_session(client, agent_id)
    for _ in range(turns):
        await client.send(message(session_id, text))
    return session_id
