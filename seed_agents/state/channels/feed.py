"""An account's own agents and their bindings, on one server."""

import asyncio
from contextlib import AbstractContextManager

from seed_agents.client import AgentsClient
from seed_agents.protocol import actions as a
from seed_agents.protocol.channels import BINDINGS_CHANGED, CHANNELS, BindingInfo
from seed_agents.protocol.frames import AccountChanged, Frame, Hint
from seed_agents.protocol.teams import ROSTER_CHANGED, Definition
from seed_agents.state.directory.rereading import RereadingFeed
from seed_agents.state.hub import Hub

_HINTS = (BINDINGS_CHANGED, ROSTER_CHANGED, "agent-created", "agent-updated", "agent-deleted")


class BindingsFeed(RereadingFeed):
    def __init__(self, client: AgentsClient) -> None:
        super().__init__(client, f"account/{client.account_id}", bindings=self._read_bindings)
        self.is_offered = False
        self.agents: list[Definition] = []
        self.bindings: list[BindingInfo] = []

    def _hear(self, frame: Frame) -> None:
        match frame:
            case AccountChanged(value=Hint(reason=reason)) if reason in _HINTS:
                self.reread("bindings")

    async def _read_bindings(self) -> None:
        self.is_offered = CHANNELS in (await self.client.health()).extensions
        if self.is_offered:
            send = self.client.send
            roster, listed = await asyncio.gather(send(a.GetRoster()), send(a.ListChannelBindings()))
            self.agents = [each for each in roster.definitions if not each.built_in]
            self.bindings = listed.bindings


_feeds = Hub[BindingsFeed]()


def join_bindings(client: AgentsClient) -> AbstractContextManager[BindingsFeed]:
    return _feeds.join(client, lambda: BindingsFeed(client))
