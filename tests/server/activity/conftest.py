from contextlib import closing

import pytest

from tests.support.agents_server import AgentsServer
from tests.support.seed_site import SeedSite


@pytest.fixture(scope="module")
def seed_site():
    """Their own, as these tests count its requests and turn it off."""
    with closing(SeedSite()) as running:
        yield running
    assert running.objections == []


@pytest.fixture(scope="module")
def server(tmp_path_factory, seed_site):
    settings = seed_site.server_settings | {"activity_poll_interval_ms": "50"}
    with AgentsServer(tmp_path_factory.mktemp("server"), **settings) as running:
        yield running
    assert "Traceback" not in running.command.stderr, running.command.stderr


@pytest.fixture
def stranger(seed_site):
    return seed_site.publish_account("Passer-by")


@pytest.fixture
def page(seed_site):
    return seed_site.publish_document(seed_site.publish_account("Host"), "/notes", "Pears.", name="Notes")
