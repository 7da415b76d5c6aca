"""Our server with Anthropic's address moved to the stand-in, as only a vendor's own models have prices."""

import os
import sys
from dataclasses import replace

from seed_agents.protocol import actions as a
from seed_agents.protocol.records import ProviderConfig
from tests.support.agents_server import PROVIDER, AgentsServer, definition
from tests.support.model_server import shared_server
from tests.support.model_wires import anthropic_messages
from tests.support.product import Command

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
    def start(self):
        self.command = Command(
            *("server", "--port", self.port, "--data-dir", self.data_dir),
            env=self._env | {"STAND_IN_URL": shared_server().url + _PREFIX + anthropic_messages.ROOT},
            program=(sys.executable, "-m", __name__),
        )
        self.command.read_link()


if __name__ == "__main__":
    from seed_agents.cli import main
    from seed_agents.protocol.providers import PROVIDER_TYPES

    PROVIDER_TYPES["anthropic"] = replace(PROVIDER_TYPES["anthropic"], base_url=os.environ["STAND_IN_URL"])
    main()
