"""Stores a little of everything, and keeps its backup as this version's: `python -m tests.releases.keep`."""

import asyncio
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from seed_agents.accounts.servers import ServerLists
from seed_agents.accounts.tables import open_accounts
from seed_agents.cli.backup.archive import back_up
from seed_agents.client.transfer import export_agent
from seed_agents.protocol import actions as a
from seed_agents.protocol.keys import KeyPair
from seed_agents.protocol.records import ProviderConfig
from seed_agents.protocol.triggers import TriggerInput, TriggerSource
from seed_agents.settings import Settings
from tests.support.agents_server import (
    PROVIDER,
    AgentsServer,
    create_agent,
    create_session,
    log_of,
    session_reaches,
)
from tests.support.model_server import Reply, ToolCall, scripted_model
from tests.support.tool_calls import attach, message_with, picture

KEPT = Path(__file__).parent
OWNER = KeyPair(bytes(range(32)))
API_KEY = "sk-garden"


def keyed_provider(model):
    config = ProviderConfig(type="custom", base_url=model.base_url, secret_refs={"apiKey": "key"})
    return a.SetModelProvider(name=PROVIDER, provider=config)


async def fill(client):
    delegating = Reply(calls=[ToolCall("delegate", {"title": "Soil", "brief": "Test the soil"})])
    model = scripted_model(delegating, "Clay.", "Add compost.", api_key=API_KEY)
    agent_id = await create_agent(client, model, name="Gardener")
    await client.send(a.SetSecret(name="key", value=API_KEY.encode()))
    await client.send(keyed_provider(model))
    await client.send(a.WriteAgentMemoryFile(agent_id=agent_id, path="beds/한.md", content="Kale"))
    hook = TriggerInput(name="Frost", source=TriggerSource(type="webhook"), prompt="Cover the beds.")
    await client.send(a.CreateAgentTrigger(agent_id=agent_id, trigger=hook))
    session_id = await create_session(client, agent_id, title="Beds")
    await client.send(message_with(session_id, await attach(client, session_id, "bed.png", picture())))
    await session_reaches(client, session_id, status="idle")
    assert (await log_of(client, session_id))[-1].content == "Add compost."
    return agent_id


async def keep(name):
    with TemporaryDirectory() as folder:
        settings = Settings(data_dir=Path(folder))
        with AgentsServer(settings.data_dir) as server:
            async with server.client(OWNER) as client:
                agent_id = await fill(client)
                exported = await export_agent(client, agent_id, with_memory=True)
        ServerLists(open_accounts(settings)).add(OWNER.account_id, "https://agents.example")
        back_up(settings, KEPT / f"{name}.tar.gz")
    (KEPT / f"{name}.agent.json").write_bytes(exported.content)


if __name__ == "__main__":
    asyncio.run(keep(version("seed-agents")))
