"""One real agents server for the whole run. Each test gets an account and a scripted model of its own."""

import gc
import os
from contextlib import closing
from pathlib import Path

import pytest
from xdist.scheduler import LoadFileScheduling

from tests.support.agents_server import AgentsServer, create_agent, create_session
from tests.support.chatgpt import ChatGpt
from tests.support.model_server import scripted_model
from tests.support.postgres import database_for
from tests.support.product import closed_url
from tests.support.seed_site import SeedSite
from tests.support.vault import Vault
from tests.support.website import Website

_SHARING_A_BUILD = "tests/browser/example_app/"
_SHORT_BUT_SLOW = _SHARING_A_BUILD, "tests/browser/test_hosted.py"


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="Run the tests that use a database on Postgres.")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    if config.getoption("postgres"):
        items[:] = [item for item in items if _uses_a_database(item)]
    in_a_browser = {item.path for item in items if "playwright" in item.fixturenames}
    server_tests = Path(__file__).with_name("server")

    def turn(item):
        if item.path in in_a_browser or item.nodeid.startswith(_SHARING_A_BUILD):
            # The longest files first, so that the workers finish together.
            return 2, not item.nodeid.startswith(_SHORT_BUT_SLOW), -item.path.stat().st_size, item.path
        # The server's tests need no site, which is being built meanwhile.
        return (0,) if item.path.is_relative_to(server_tests) else (1,)

    items.sort(key=turn)


class _ByFileOrBuild(LoadFileScheduling):
    def _split_scope(self, nodeid):
        return _SHARING_A_BUILD if nodeid.startswith(_SHARING_A_BUILD) else super()._split_scope(nodeid)


def pytest_xdist_make_scheduler(config, log):
    return _ByFileOrBuild(config, log) if config.getoption("dist") == "loadfile" else None


def pytest_collection_finish():
    # What has been imported stays, and every full collection would walk it again.
    gc.freeze()


def _uses_a_database(item):
    if "workers" in item.fixturenames:
        return False  # They are always on Postgres.
    return {"server", "accounts_url"} & set(item.fixturenames) or hasattr(item.module, "AgentsServer")


def pytest_configure(config):
    gc.set_threshold(20_000)
    # xdist would otherwise hand out the files by their number of tests, and not in our order.
    config.option.loadscopereorder = False
    AgentsServer.on_postgres = config.getoption("postgres")
    # Settings made in this process must not name a real Seed site either.
    os.environ["SEED_AGENTS_HM_SERVER_URL"] = os.environ["SEED_AGENTS_IPFS_SERVER_URL"] = closed_url()
    os.environ["SEED_AGENTS_VAULT_URL"] = closed_url()


@pytest.fixture(scope="session")
def site():
    """The one private host that `server` may read from, and its search engine."""
    with closing(Website()) as running:
        yield running


@pytest.fixture(scope="session")
def seed_site():
    """The Seed site that `server` and the browser tests' product read from and publish to."""
    with closing(SeedSite()) as running:
        yield running
    assert running.objections == []


@pytest.fixture(scope="session")
def chatgpt():
    with closing(ChatGpt()) as running:
        yield running


@pytest.fixture
def person(chatgpt):
    """The ChatGPT user who answers this test's sign-ins."""
    return chatgpt.new_person()


@pytest.fixture(scope="session")
def server(tmp_path_factory, site, seed_site, chatgpt):
    settings = site.server_settings | seed_site.server_settings | chatgpt.server_settings()
    with AgentsServer(tmp_path_factory.mktemp("server"), **settings) as running:
        yield running
    assert "Traceback" not in running.command.stderr, running.command.stderr


@pytest.fixture(scope="session")
def mcp_host():
    from tests.support.mcp_server import McpHost  # The SDK takes a second to load.

    with closing(McpHost()) as running:
        yield running


@pytest.fixture
def accounts_url(request, tmp_path):
    """The `database_url` for a site's own store."""
    return database_for(tmp_path) if request.config.getoption("postgres") else None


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


@pytest.fixture(scope="session")
def vault():
    with closing(Vault()) as running:
        yield running
