"""A server of this folder's own, since its tests write its credentials file and restart it."""

import json
import re
from contextlib import closing

import pytest

from seed_agents.protocol import actions as a
from seed_agents.protocol.channels import BINDINGS_CHANGED
from seed_agents.protocol.frames import AccountChanged
from tests.support.agents_server import AgentsServer, watching


@pytest.fixture(scope="package")
def platforms():
    from tests.support.chat_platforms import ChatPlatforms  # Loading aiohttp would slow every collection.

    with closing(ChatPlatforms()) as running:
        yield running


@pytest.fixture(scope="package")
def server(tmp_path_factory, platforms):
    with AgentsServer(tmp_path_factory.mktemp("channels"), **platforms.server_settings) as running:
        yield running


class Gateway:
    """One account's agent, its bot, and the operator's file."""

    def __init__(self, server, client, agent_id, bot):
        self.server, self.client, self.agent_id, self.bot = server, client, agent_id, bot
        self.give(bot.credential)

    def give(self, credential):
        entries = {"bot": credential | {"accounts": [self.client.account_id]}}
        (self.server.data_dir / "server" / "credentials.json").write_text(json.dumps(entries))

    def action(self, **fields):
        usual = {"platform": self.bot.platform, "channel_id": self.bot.channel, "user_id": self.bot.owner}
        return a.BindChannel(**{"agent_id": self.agent_id, "credential": "bot"} | usual | fields)

    async def bind(self, until="connected", **fields):
        bound = (await self.client.send(self.action(**fields))).binding
        self.bot.skill_url = f"{self.server.url}{bound.webhook_path}"
        return await self.binding(lambda each: each.id == bound.id and each.status == until)

    async def binding(self, wanted=lambda _: True):
        def is_hint(frame):
            return isinstance(frame, AccountChanged) and frame.value.reason == BINDINGS_CHANGED

        async with watching(self.client, f"account/{self.client.account_id}") as watch:
            while True:
                listed = (await self.client.send(a.ListChannelBindings())).bindings
                if found := next(filter(wanted, listed), None):
                    return found
                await watch.until(is_hint)


@pytest.fixture
def platform():
    """For tests of what all platforms share. This one sends without a pause."""
    return "discord"


@pytest.fixture
def bot(platforms, platform):
    yield (bot := platforms.new_bot(platform))
    assert bot.objections == []


@pytest.fixture
def gateway(server, client, agent_id, bot):
    yield Gateway(server, client, agent_id, bot)
    assert not re.search("Traceback|raised|Unclosed|Warning|secret", server.command.stderr)
