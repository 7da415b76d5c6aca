"""Two workers on a Postgres of their own. `client` talks to the first, and `other` to the second."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.support.agents_server import AgentsServer
from tests.support.postgres import Postgres


@pytest.fixture(scope="module")
def postgres():
    with closing(Postgres()) as running:
        yield running


@pytest.fixture(scope="module")
def workers(tmp_path_factory, postgres, site):
    folder, url = tmp_path_factory.mktemp("workers"), postgres.new_database()
    pair = [AgentsServer(folder, database_url=url, **site.server_settings) for _ in range(2)]
    with ThreadPoolExecutor() as together:
        # Both make the tables and the key at once.
        list(together.map(AgentsServer.start, pair))
        yield pair
        list(together.map(AgentsServer.stop, pair))


@pytest.fixture
def server(workers):
    return workers[0]


@pytest.fixture
async def other(workers, client):
    async with workers[1].client(client.signer) as same_account:
        yield same_account
