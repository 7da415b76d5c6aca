"""What one server holds for one sign-in."""

import asyncio
from contextlib import aclosing
from typing import Literal

from seed_agents.client import AgentsClient, Disconnected, SeedAgentsError
from seed_agents.protocol.actions import ListAgents, ListModelProviders
from seed_agents.protocol.frames import AccountChanged, AgentChanged, Frame, Hint, SessionChanged, Subscribed
from seed_agents.protocol.records import AgentInfo, ProviderInfo, SessionInfo
from seed_agents.state.connections import Server
from seed_agents.state.directory.assistant import create_assistant
from seed_agents.state.directory.window import SessionWindow
from seed_agents.state.hub import Changes

_PAUSE_BETWEEN_READS = 0.1
_PAUSE_AFTER_FAILURE = 3.0

Part = Literal["agents", "providers", "sessions"]


class ServerFeed:
    def __init__(self, server: Server, client: AgentsClient) -> None:
        self.server, self.client = server, client
        self.changes = Changes()
        self.loaded = False
        self.problem = ""
        self.agents: dict[str, AgentInfo] = {}
        self.providers: list[ProviderInfo] = []
        self._windows: dict[str | None, SessionWindow] = {None: SessionWindow()}
        self._stale: set[Part] = set()
        self._went_stale = asyncio.Event()
        self._reading_sessions = False

    def window(self, agent_id: str | None = None) -> SessionWindow:
        if agent_id is not None and agent_id not in self.agents:
            return SessionWindow(agent_id, loaded=self.loaded)
        if agent_id not in self._windows:
            self._windows[agent_id] = SessionWindow(agent_id)
            self.reread("sessions")
        return self._windows[agent_id]

    async def load_more(self, agent_id: str | None) -> None:
        await self.window(agent_id).load_more(self.client)
        self.changes.announce()

    def reread(self, *parts: Part) -> None:
        self._stale.update(parts)
        self._went_stale.set()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._listen())
            tasks.create_task(self._read_what_is_stale())

    async def _listen(self) -> None:
        while True:
            try:
                async with aclosing(self.client.watch(f"account/{self.client.account_id}")) as frames:
                    async for frame in frames:
                        self._apply(frame)
            except SeedAgentsError as error:
                self._report(str(error))
                await asyncio.sleep(_PAUSE_AFTER_FAILURE)

    def _apply(self, frame: Frame) -> None:
        match frame:
            case Subscribed():
                self.reread("agents", "providers", "sessions")
            case Disconnected(message=message):
                self._report(message)
            case SessionChanged(value=session):
                self._put(session)
            case AccountChanged(value=Hint(session=session, reason=why)) if (
                session and why != "session-deleted"
            ):
                self._put(session)
            case AgentChanged():
                self.reread("agents")
            case AccountChanged(value=Hint(reason=reason)):
                self.reread(*_STALE_AFTER.get(reason, ()))

    def _put(self, session: SessionInfo) -> None:
        for window in self._windows.values():
            window.put(session)
        if self._reading_sessions:
            # The reply on its way may be older than this.
            self.reread("sessions")
        self.changes.announce()

    def _report(self, problem: str) -> None:
        self.problem = problem
        self.changes.announce()

    async def _read_what_is_stale(self) -> None:
        while True:
            await self._went_stale.wait()
            self._went_stale.clear()
            parts, self._stale = self._stale, set()
            try:
                await self._read(parts)
            except SeedAgentsError as error:
                self._report(str(error))
                await asyncio.sleep(_PAUSE_AFTER_FAILURE)
                self.reread(*parts)
            else:
                self.loaded |= "agents" in parts
                self._report("")
                await asyncio.sleep(_PAUSE_BETWEEN_READS)

    async def _read(self, parts: set[Part]) -> None:
        readers = {
            "agents": self.read_agents,
            "providers": self._read_providers,
            "sessions": self._read_sessions,
        }
        await asyncio.gather(*(readers[part]() for part in parts))
        needs_assistant = self.server.is_embedded and "providers" in parts and not self.agents
        if needs_assistant and await create_assistant(self.client, self.providers):
            await self.read_agents()

    async def read_agents(self) -> None:
        self.agents = {agent.id: agent for agent in (await self.client.send(ListAgents())).agents}
        for gone in self._windows.keys() - {None, *self.agents}:
            del self._windows[gone]

    async def _read_providers(self) -> None:
        self.providers = (await self.client.send(ListModelProviders())).providers

    async def _read_sessions(self) -> None:
        self._reading_sessions = True
        try:
            await asyncio.gather(*(window.reload(self.client) for window in self._windows.values()))
        finally:
            self._reading_sessions = False


_STALE_AFTER: dict[str, tuple[Part, ...]] = {
    "agent-created": ("agents",),
    "agent-updated": ("agents",),
    "agent-deleted": ("agents", "sessions"),
    "agent-collaborators-changed": ("agents", "sessions"),
    "model-provider-changed": ("providers",),
    "session-created": ("sessions",),
    "session-updated": ("sessions",),
    "session-deleted": ("sessions",),
}
