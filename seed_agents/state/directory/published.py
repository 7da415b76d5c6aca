"""An agent that a space has published. A server lists neither it nor its chats among a visitor's own."""

import asyncio
from dataclasses import dataclass, field

from seed_agents.client import AgentsClient, Refusal, SeedAgentsError
from seed_agents.protocol.actions import GetAgent, GetSession
from seed_agents.protocol.events import Message
from seed_agents.protocol.frames import AccountChanged, AgentChanged, Frame, Hint
from seed_agents.protocol.health import PRIVATE_VISITOR_CHATS
from seed_agents.protocol.records import AgentInfo, SessionInfo
from seed_agents.state.directory.rereading import AGENT_HINTS, RereadingFeed
from seed_agents.state.directory.window import SessionWindow
from seed_agents.state.hub import Changes

_OPENING_EVENTS = 5


@dataclass
class _OwnChats(SessionWindow):
    """For a server that lists every visitor's chats: those among the latest that the account began."""

    is_own: dict[str, bool] = field(default_factory=dict)

    def put(self, session: SessionInfo) -> None:
        if self.is_own.get(session.id):
            super().put(session)

    async def reload(self, client: AgentsClient) -> None:
        latest = SessionWindow(self.agent_id)
        await latest.reload(client)
        await asyncio.gather(
            *(self._judge(client, each) for each in latest.sessions if each not in self.is_own)
        )
        self.sessions = {id_: each for id_, each in latest.sessions.items() if self.is_own.get(id_)}

    async def _judge(self, client: AgentsClient, session_id: str) -> None:
        opening = await client.send(GetSession(session_id=session_id, before_seq=_OPENING_EVENTS + 1))
        first = next((each.event for each in opening.events if isinstance(each.event, Message)), None)
        if first:
            self.is_own[session_id] = bool(first.meta) and first.meta.account_id == client.account_id


class PublishedAgent(RereadingFeed):
    # A space may go on listing an agent that is gone.
    pause_after_failure = 15.0

    def __init__(self, client: AgentsClient, agent_id: str, changes: Changes) -> None:
        super().__init__(client, f"agents/{agent_id}", agent=self._read_agent)
        self.changes = changes
        self.agent: AgentInfo | None = None
        self.sessions = SessionWindow(agent_id)
        self.agent_id = agent_id
        self._knows_server = False

    def _windows(self) -> list[SessionWindow]:
        return [self.sessions]

    def _hear(self, frame: Frame) -> None:
        match frame:
            case AgentChanged():
                self.reread("agent")
            case AccountChanged(value=Hint(reason=why)) if why in AGENT_HINTS:
                self.reread("agent")

    def _put(self, session: SessionInfo) -> None:
        if isinstance(self.sessions, _OwnChats) and session.id not in self.sessions.is_own:
            self.reread("sessions")
        super()._put(session)

    def _failed(self, error: SeedAgentsError) -> None:
        if isinstance(error, Refusal):
            self.agent = None
            self.reread("agent")
        super()._failed(error)

    async def _read_agent(self) -> None:
        agent = (await self.client.send(GetAgent(agent_id=self.agent_id))).agent
        self.agent = agent if agent.public_read else None

    async def _read_sessions(self) -> None:
        if not self._knows_server:
            if PRIVATE_VISITOR_CHATS not in (await self.client.health()).extensions:
                self.sessions = _OwnChats(self.agent_id)
            self._knows_server = True
        await super()._read_sessions()
