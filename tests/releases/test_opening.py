"""What each release stored opens whole in this one."""

import pytest

from seed_agents.accounts.servers import ServerLists
from seed_agents.accounts.tables import open_accounts
from seed_agents.cli.backup.archive import restore
from seed_agents.client.agent_file import read_agent_file
from seed_agents.client.transfer import import_agent
from seed_agents.protocol import actions as a
from seed_agents.settings import Settings
from tests.releases.keep import API_KEY, KEPT, OWNER, keyed_provider
from tests.support.agents_server import AgentsServer, log_of, message
from tests.support.model_server import scripted_model
from tests.support.postgres import shared_postgres
from tests.support.searching import found


async def check_agent(client, agent_id):
    assert (await client.send(a.GetAgent(agent_id=agent_id))).agent.definition.name == "Gardener"
    saved = await client.send(a.ReadAgentMemoryFile(agent_id=agent_id, path="beds/한.md"))
    assert saved.file.content == "Kale"
    listed = await client.send(a.ListAgentTriggers(agent_id=agent_id))
    assert [trigger.name for trigger in listed.triggers] == ["Frost"]


@pytest.mark.parametrize("on_postgres", [False, True])
@pytest.mark.parametrize("release", ["0.1.0"])
async def test_a_releases_data_opens_and_its_chat_goes_on(tmp_path, release, on_postgres):
    url = shared_postgres().new_database() if on_postgres else None
    settings = Settings(data_dir=tmp_path / "data", database_url=url)
    restore(settings, KEPT / f"{release}.tar.gz")
    assert ServerLists(open_accounts(settings)).read(OWNER.account_id).urls == ["https://agents.example"]
    model = scripted_model("In spring.", api_key=API_KEY)
    with AgentsServer(settings.data_dir, **({"database_url": url} if url else {})) as server:
        async with server.client(OWNER) as client:
            chats = {chat.title: chat for chat in (await client.send(a.ListSessions())).sessions}
            assert chats.keys() == {"Beds", "Soil"}
            await check_agent(client, chats["Beds"].agent_id)
            assert await found(client, "compost") == ["Add [compost]."]
            await client.send(keyed_provider(model))
            await client.send(message(chats["Beds"].id, "When?"))
            assert (await log_of(client, chats["Beds"].id))[-1].content == "In spring."
            history = str(model.turns[0].body)
            assert all(
                said in history for said in ("data:image/png", "Test the soil", "Clay.", "Add compost.")
            )

            exported = read_agent_file((KEPT / f"{release}.agent.json").read_bytes())
            await check_agent(client, (await import_agent(client, exported)).agent_id)
