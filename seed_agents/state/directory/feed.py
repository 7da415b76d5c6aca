"""What one server holds for one sign-in."""

import asyncio
from contextlib import suppress

from seed_agents.client import AgentsClient, SeedAgentsError
from seed_agents.protocol.actions import ListAgentInvites, ListAgents, ListModelProviders
from seed_agents.protocol.frames import AccountChanged, AgentChanged, Frame, Hint
from seed_agents.protocol.health import Health
from seed_agents.protocol.records import AgentInfo, Invite, ProviderInfo, SessionInfo
from seed_agents.state.connections import Server
from seed_agents.state.directory.assistant import create_assistant
from seed_agents.state.directory.published import PublishedAgent
from seed_agents.state.directory.rereading import RereadingFeed
from seed_agents.state.directory.window import SessionWindow
from seed_agents.state.hub import Changes

_SLOW_SECONDS = 5
_STALE_AFTER = {
    "agent-created": ["agents"],
    "agent-updated": ["agents"],
    "agent-deleted": ["agents", "sessions"],
    "agent-collaborators-changed": ["agents", "sessions"],
    "agent-invites-changed": ["invites", "agents", "sessions"],
    "model-provider-changed": ["providers"],
}


class ServerFeed(RereadingFeed):
    def __init__(self, server: Server, client: AgentsClient, changes: Changes) -> None:
        super().__init__(
            client,
            f"account/{client.account_id}",
            agents=self._read_agents,
            providers=self._read_providers,
            invites=self._read_invites,
            health=self._read_health,
        )
        self.server = server
        self.changes = changes
        self._own_agents: dict[str, AgentInfo] = {}
        self._published = [PublishedAgent(client, agent_id, changes) for agent_id in server.published]
        self.invites: list[Invite] = []
        self.providers: list[ProviderInfo] = []
        self.sessions = SessionWindow()
        self.health: Health | None = None

    @property
    def agents(self) -> dict[str, AgentInfo]:
        return {agent.id: agent for agent in self.published_agents} | self._own_agents

    @property
    def published_agents(self) -> list[AgentInfo]:
        """In the space's order."""
        return [each.agent for each in self._published if each.agent]

    @property
    def is_settled(self) -> bool:
        return all(each.loaded or each.problem for each in (self, *self._published))

    @property
    def windows(self) -> list[SessionWindow]:
        """No session is in two of them."""
        return [each.sessions for each in self._with_sessions()]

    def read_sessions_down_to(self, count: int) -> None:
        for each in self._with_sessions():
            if count > each.sessions.depth:
                each.sessions.depth = count
                each.reread("sessions")

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            for running in (super().run(), *(each.run() for each in self._published)):
                tasks.create_task(running)

    def _with_sessions(self) -> "list[ServerFeed | PublishedAgent]":
        visited = (each for each in self._published if each.agent and each.agent.id not in self._own_agents)
        return [self, *visited]

    def _put(self, session: SessionInfo) -> None:
        # A visitor's own chats may be announced here too, though the server does not list them.
        if session.agent_id in self._own_agents or session.agent_id not in self.server.published:
            super()._put(session)

    def _windows(self) -> list[SessionWindow]:
        return [self.sessions]

    def _hear(self, frame: Frame) -> None:
        match frame:
            case AgentChanged():
                self.reread("agents")
            case AccountChanged(value=Hint(reason=reason)) if reason in _STALE_AFTER:
                self.reread(*_STALE_AFTER[reason])

    async def _read(self, parts: set[str]) -> None:
        # The read goes on, but the page stops waiting for it.
        slow = f"The agents server at {self.server.address.name} is slow to answer."
        notice = asyncio.get_running_loop().call_later(_SLOW_SECONDS, self._report, slow)
        try:
            await super()._read(parts)
        finally:
            notice.cancel()
        needs_assistant = self.server.is_embedded and "providers" in parts and not self._own_agents
        if needs_assistant and await create_assistant(self.client, self.providers):
            await self._read_agents()

    async def _read_agents(self) -> None:
        self._own_agents = {agent.id: agent for agent in (await self.client.send(ListAgents())).agents}

    async def _read_health(self) -> None:
        # It is only shown, so the server is usable without it.
        with suppress(SeedAgentsError):
            self.health = await self.client.health()

    async def _read_invites(self) -> None:
        self.invites = (await self.client.send(ListAgentInvites())).invites

    async def _read_providers(self) -> None:
        self.providers = (await self.client.send(ListModelProviders())).providers
