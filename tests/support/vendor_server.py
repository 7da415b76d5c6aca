"""Our server with Anthropic's address moved to the stand-in, as only a vendor's own models have prices."""

from dataclasses import replace
from functools import partial

from seed_agents.protocol import actions as a
from seed_agents.protocol.providers import PROVIDER_TYPES
from seed_agents.protocol.records import ProviderConfig
from tests.support.agents_server import PROVIDER, AgentsServer, definition
from tests.support.model_server import shared_server
from tests.support.model_wires import anthropic_messages

_PREFIX, _MODEL = "/m0", "claude-sonnet-4-5"


def priced_model():
    """It takes the place of the last one."""
    return shared_server().model(prefix=_PREFIX, wire=anthropic_messages, names=[_MODEL])


async def create_priced_agent(client):
    await client.send(a.SetSecret(name="key", value=b"sk-test"))
    config = ProviderConfig(type="anthropic", secret_refs={"apiKey": "key"})
    await client.send(a.SetModelProvider(name=PROVIDER, provider=config))
    return (await client.send(a.CreateAgent(definition=definition(_MODEL)))).agent_id


class VendorServer(AgentsServer):
    def __init__(self, data_dir, **settings):
        url = shared_server().url + _PREFIX + anthropic_messages.ROOT
        super().__init__(data_dir, partial(_move_anthropic, url), **settings)


def _move_anthropic(url):
    PROVIDER_TYPES["anthropic"] = replace(PROVIDER_TYPES["anthropic"], base_url=url)
