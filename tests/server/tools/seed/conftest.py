import pytest

from seed_agents.protocol.keys import KeyPair
from tests.support.agents_server import create_agent
from tests.support.identities import import_key


@pytest.fixture
def key():
    """The one that the agent signs with."""
    return KeyPair.generate()


@pytest.fixture
def home(key):
    return f"hm://{key.account_id}"


@pytest.fixture
def ada(seed_site):
    """Somebody else's key."""
    return seed_site.publish_account("Ada")


@pytest.fixture
async def agent_id(client, model, key):
    return await create_agent(client, model, signing_keys=[(await import_key(client, key)).name])


@pytest.fixture
def ok(use):
    """The output of a call that must succeed."""

    async def run(tool_call):
        reply = await use(tool_call)
        assert reply.error is None
        return reply.output

    return run


@pytest.fixture
def refused(use, seed_site):
    """The error of a call that must fail and publish nothing."""

    async def run(tool_call):
        before = len(seed_site.batches)
        reply = await use(tool_call)
        assert (reply.output, len(seed_site.batches)) == (None, before)
        return reply.error

    return run
