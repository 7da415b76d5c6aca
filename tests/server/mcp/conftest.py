import pytest

from seed_agents.protocol import actions as a
from tests.server.tools.conftest import results_of, use  # noqa: F401
from tests.support.agents_server import definition
from tests.support.mcp_server import ERAS


@pytest.fixture(params=ERAS)
def any_wiki(request, mcp_host):
    return mcp_host.add(request.param)


@pytest.fixture
def wiki(mcp_host):
    return mcp_host.add("sessions")


@pytest.fixture
def enable(client, model, agent_id):
    """Saves each server under its name, gives them to the agent, and returns the last one's record."""

    async def save(servers, **config):
        saved = [
            (await client.send(remote.saving(name, **config))).server for name, remote in servers.items()
        ]
        changed = definition(model.name, mcp_servers=list(servers))
        await client.send(a.UpdateAgent(agent_id=agent_id, definition=changed))
        return saved[-1]

    return save
