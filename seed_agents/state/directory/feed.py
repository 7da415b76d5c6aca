"""What one server holds for one sign-in."""

import asyncio
from contextlib import suppress

from seed_agents.client import AgentsClient, Refusal, SeedAgentsError
from seed_agents.protocol.actions import (
    GetAgent,
    ListAgentInvites,
    ListAgents,
    ListModelProviders,
    ListProjects,
)
from seed_agents.protocol.frames import AccountChanged, AgentChanged, Frame, Hint, Subscribed
from seed_agents.protocol.health import TEAMS, Health
from seed_agents.protocol.records import AgentInfo, Invite, ProviderInfo, SessionInfo
from seed_agents.protocol.teams import PROJECTS_CHANGED, ROSTER_CHANGED, Project
from seed_agents.state.connections import MOST_PUBLISHED, Server
from seed_agents.state.directory.assistant import create_assistant
from seed_agents.state.directory.published import PublishedAgent
from seed_agents.state.directory.rereading import RereadingFeed
from seed_agents.state.directory.window import SessionWindow
from seed_agents.state.hub import Changes

_SLOW_SECONDS = 5
_MOST_READ_SINGLY = 5
_OF_ONE_AGENT = ("agent-created", "agent-updated", "agent-deleted")
_OF_ANY_AGENT = ("agent-collaborators-changed", "agent-invites-changed")
_STALE_AFTER = {
    "agent-deleted": ["sessions"],
    "agent-collaborators-changed": ["sessions"],
    "agent-invites-changed": ["invites", "sessions"],
    "model-provider-changed": ["providers"],
    PROJECTS_CHANGED: ["projects", "sessions"],
    ROSTER_CHANGED: ["projects"],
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
            projects=self._read_projects,
        )
        self.server = server
        self.changes = changes
        self._own_agents: dict[str, AgentInfo] = {}
        """Their prompts may be left out."""
        self._stale_agents: set[str | None] = {None}
        """None stands for all of them."""
        self._published: list[PublishedAgent] = []
        """The space's, and then those that were looked for."""
        self._to_run = asyncio.Queue[PublishedAgent]()
        for agent_id in server.published:
            self._follow(agent_id)
        self._by_agent: dict[str, SessionWindow] = {}
        self._by_project: dict[str, SessionWindow] = {}
        self.projects: list[Project] = []
        self.invites: list[Invite] = []
        self.providers: list[ProviderInfo] = []
        self.sessions = SessionWindow()
        self.health: Health | None = None
        self.not_admitted = ""
        """Why the account can own nothing here, in the server's words."""

    @property
    def agents(self) -> dict[str, AgentInfo]:
        return {each.agent_id: each.agent for each in self._published if each.agent} | self._own_agents

    @property
    def published_agents(self) -> list[AgentInfo]:
        """In the space's order."""
        return [each.agent for each in self._published[: len(self.server.published)] if each.agent]

    @property
    def is_settled(self) -> bool:
        return all(each.loaded or each.problem for each in (self, *self._published))

    def windows(self, agent_id: str = "", project_id: str = "") -> list[SessionWindow]:
        """Of one agent's sessions, or one project's, or of all. No session is in two of them."""
        return [window for _, window in self._with_readers(agent_id, project_id)]

    def read_sessions_down_to(self, count: int, agent_id: str = "", project_id: str = "") -> None:
        for reader, window in self._with_readers(agent_id, project_id):
            if count > window.depth:
                window.depth = count
                reader.reread("sessions")

    def look_for(self, agent_id: str) -> None:
        """Follows a public agent that neither the account nor the space lists."""
        if not self._follows(agent_id) and len(self._published) < 2 * MOST_PUBLISHED:
            self._follow(agent_id)

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(super().run())
            while True:
                tasks.create_task((await self._to_run.get()).run())

    def _follow(self, agent_id: str) -> None:
        self._published.append(PublishedAgent(self.client, agent_id, self.changes))
        self._to_run.put_nowait(self._published[-1])

    def _follows(self, agent_id: str) -> bool:
        return any(each.agent_id == agent_id for each in self._published)

    def _with_readers(self, agent_id: str, project_id: str) -> list[tuple[RereadingFeed, SessionWindow]]:
        if agent_id in self._own_agents:
            if agent_id not in self._by_agent:
                self._by_agent[agent_id] = self.sessions.of_agent(agent_id)
                self.reread("sessions")
            return [(self, self._by_agent[agent_id])]
        visited = (each for each in self._published if each.agent and each.agent_id not in self._own_agents)
        found = [(self, self._window_of(project_id)), *((each, each.sessions) for each in visited)]
        return [(reader, window) for reader, window in found if agent_id in ("", window.agent_id)]

    def _window_of(self, project_id: str) -> SessionWindow:
        if not project_id or len(self.projects) < 2:
            return self.sessions
        if project_id not in self._by_project:
            self._by_project[project_id] = self.sessions.of_project(project_id)
            self.reread("sessions")
        return self._by_project[project_id]

    def _put(self, session: SessionInfo) -> None:
        if session.project_id and session.account != self.client.account_id:
            # That is a project of whoever shared the agent.
            session = session.model_copy(update={"project_id": None})
        # A visitor's own chats may be announced here too, though the server does not list them.
        if session.agent_id in self._own_agents or not self._follows(session.agent_id):
            super()._put(session)

    def _windows(self) -> list[SessionWindow]:
        by_agent = (self._by_agent[each] for each in self._by_agent if each in self._own_agents)
        return [self.sessions, *by_agent, *self._by_project.values()]

    def _hear(self, frame: Frame) -> None:
        match frame:
            case Subscribed():
                self._reread_agent(None)
            case AgentChanged(value=agent):
                self._reread_agent(agent.id)
            case AccountChanged(value=Hint(reason=reason, agent_id=agent_id)):
                if reason in (*_OF_ONE_AGENT, *_OF_ANY_AGENT):
                    self._reread_agent(agent_id if reason in _OF_ONE_AGENT else None)
                if reason in _STALE_AFTER:
                    self.reread(*_STALE_AFTER[reason])

    def _reread_agent(self, agent_id: str | None) -> None:
        self._stale_agents.add(agent_id)
        self.reread("agents")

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
            await self._list_agents()

    async def _read_agents(self) -> None:
        stale, self._stale_agents = self._stale_agents, set()
        try:
            if None in stale or len(stale) > _MOST_READ_SINGLY:
                await self._list_agents()
            else:
                await asyncio.gather(*map(self._read_agent, filter(None, stale)))
        except SeedAgentsError:
            self._stale_agents |= stale
            raise

    async def _read_agent(self, agent_id: str) -> None:
        try:
            agent = (await self.client.send(GetAgent(agent_id=agent_id))).agent
        except Refusal as refusal:
            if refusal.status not in (403, 404):
                raise
            self._own_agents.pop(agent_id, None)
        else:
            # A public agent that the account only visits is announced here too.
            if agent_id in self._own_agents or agent.account == self.client.account_id:
                self._own_agents[agent_id] = agent

    async def _list_agents(self) -> None:
        listed = await self.client.send(ListAgents(without_prompts=True))
        self._own_agents = {agent.id: agent for agent in listed.agents}
        self.not_admitted = listed.not_admitted or ""

    async def _read_health(self) -> None:
        # The server is usable without it.
        with suppress(SeedAgentsError):
            self.health = await self.client.health()
        await self._read_projects()

    async def _read_projects(self) -> None:
        has_projects = self.health and TEAMS in self.health.extensions
        self.projects = (await self.client.send(ListProjects())).projects if has_projects else []
        for gone in self._by_project.keys() - {project.id for project in self.projects}:
            del self._by_project[gone]

    async def _read_invites(self) -> None:
        self.invites = (await self.client.send(ListAgentInvites())).invites

    async def _read_providers(self) -> None:
        self.providers = (await self.client.send(ListModelProviders())).providers
