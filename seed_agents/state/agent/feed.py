"""One agent, as one sign-in sees it."""

import asyncio
from collections import Counter, deque
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, asynccontextmanager, suppress
from typing import Any

import reflex as rx

from seed_agents.client import AgentsClient, Refusal, SeedAgentsError, Unreachable
from seed_agents.protocol.actions import GetAgent, UpdateAgent
from seed_agents.protocol.frames import AccountChanged, AgentChanged, Frame, Hint, Subscribed
from seed_agents.protocol.health import Health
from seed_agents.protocol.records import AgentDefinition, AgentInfo
from seed_agents.state.connections import connect
from seed_agents.state.directory.rereading import AGENT_HINTS, RereadingFeed
from seed_agents.state.directory.window import SessionWindow
from seed_agents.state.hub import Hub, each_change

AgentRef = dict[str, str]
"""An agent's `server` and `id`. Handlers take one, as a late event may arrive when the tab shows another."""

MEMORY_CHANGED = "agent-memory-changed"
_MOST_PATHS = 20


class AgentFeed(RereadingFeed):
    agent: AgentInfo
    health: Health
    """Both are there once the feed has `loaded`."""

    def __init__(self, client: AgentsClient, agent_id: str) -> None:
        super().__init__(client, f"agents/{agent_id}", agent=self._read_agent, health=self._read_health)
        self.agent_id = agent_id
        self.refused = False
        self.heard = Counter[str]()
        """How often each hint has come. A reconnection, after which anything may differ, counts as ""."""
        self.memory_paths = deque[str | None](maxlen=_MOST_PATHS)
        """What the latest hints about memory named. None is anything."""
        self.sessions = SessionWindow(agent_id)
        self.recent = SessionWindow(agent_id, any_depth=True)
        """The latest sessions at any depth, which show a parent's work without its children being read."""
        self.children: dict[str, SessionWindow] = {}
        self._updating = asyncio.Lock()

    @property
    def role(self) -> str:
        return self.agent.access_role or (
            "owner" if self.agent.account == self.client.account_id else "reader"
        )

    @property
    def can_write(self) -> bool:
        return self.role in ("owner", "writer")

    async def update(self, change: Callable[[AgentDefinition], dict[str, Any]]) -> None:
        """Sets the fields that `change` returns. It gets a fresh definition, as all of it is replaced."""
        async with self._updating:
            current = (await self.client.send(GetAgent(agent_id=self.agent_id))).agent.definition
            changed = current.model_copy(update=change(current))
            self.agent = (
                await self.client.send(UpdateAgent(agent_id=self.agent_id, definition=changed))
            ).agent
        self.changes.announce()

    def memory_changed(self, path: str | None) -> None:
        self.heard[MEMORY_CHANGED] += 1
        self.memory_paths.append(path)

    def children_of(self, session_id: str) -> SessionWindow:
        if session_id not in self.children:
            self.children[session_id] = SessionWindow(parent_id=session_id)
            self.reread("sessions")
        return self.children[session_id]

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(super().run())
            tasks.create_task(self._hear_account())

    async def _hear_account(self) -> None:
        """Hints about what the account's agents share, such as MCP servers, come on its own key alone."""
        with suppress(SeedAgentsError):
            async with aclosing(self.client.watch(f"account/{self.client.account_id}")) as frames:
                async for frame in frames:
                    if isinstance(frame, AccountChanged) and frame.value.agent_id is None:
                        self._hear(frame)

    def _windows(self) -> list[SessionWindow]:
        return [self.sessions, self.recent, *self.children.values()]

    def _hear(self, frame: Frame) -> None:
        match frame:
            case Subscribed():
                self.heard[""] += 1
            case AgentChanged():
                self.reread("agent")
            case AccountChanged(value=Hint(reason=reason, path=path)) if reason == MEMORY_CHANGED:
                self.memory_changed(path)
                self.changes.announce()
            case AccountChanged(value=Hint(reason=reason)):
                self.heard[reason] += 1
                if reason in AGENT_HINTS:
                    self.reread("agent")
                self.changes.announce()

    def _failed(self, error: SeedAgentsError) -> None:
        self.refused = isinstance(error, Refusal)
        super()._failed(error)

    async def _read_agent(self) -> None:
        self.agent = (await self.client.send(GetAgent(agent_id=self.agent_id))).agent
        self.refused = False

    async def _read_health(self) -> None:
        self.health = await self.client.health()


_feeds = Hub[AgentFeed]()


@asynccontextmanager
async def join_agent(state: rx.State, ref: AgentRef) -> AsyncGenerator[AgentFeed]:
    match ref:
        case {"server": str(server), "id": str(agent_id)} if agent_id:
            client = await connect(state, server)
        case _:
            raise Refusal("That is not an agent.")
    with _feeds.join((client, agent_id), lambda: AgentFeed(client, agent_id)) as feed:
        yield feed


@asynccontextmanager
async def open_agent(state: rx.State, ref: AgentRef) -> AsyncGenerator[AgentFeed]:
    """The loaded feed, for a handler. Raises a `SeedAgentsError` if it cannot be had."""
    async with join_agent(state, ref) as feed:
        async with aclosing(each_change(feed.changes, pause=0)) as changes:
            async for _ in changes:
                if feed.loaded:
                    break
                if feed.problem:
                    raise (Refusal if feed.refused else Unreachable)(feed.problem)
        yield feed
