"""One real agents server for the whole run. Each test gets an account and a scripted model of its own."""

from contextlib import closing

import pytest

from tests.support.agents_server import AgentsServer, create_agent, create_session
from tests.support.model_server import scripted_model
from tests.support.website import Website


@pytest.fixture(scope="session")
def site():
    """The one private host that `server` may read from, and its search engine."""
    with closing(Website()) as running:
        yield running


@pytest.fixture(scope="session")
def server(tmp_path_factory, site):
    with AgentsServer(tmp_path_factory.mktemp("server"), **site.server_settings) as running:
        yield running
    assert "Traceback" not in running.command.stderr, running.command.stderr


@pytest.fixture(scope="session")
def mcp_host():
    from tests.support.mcp_server import McpHost  # The SDK takes a second to load.

    with closing(McpHost()) as running:
        yield running


@pytest.fixture
def model():
    return scripted_model()


@pytest.fixture
async def client(server):
    async with server.client() as signed_in:
        yield signed_in


@pytest.fixture
async def agent_id(client, model):
    return await create_agent(client, model)


@pytest.fixture
async def session_id(client, agent_id):
    return await create_session(client, agent_id)
