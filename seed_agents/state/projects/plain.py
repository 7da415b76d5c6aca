"""Definitions, Spawn and subagents out of Seed's own actions, for a server without our extensions."""

import asyncio
from contextlib import suppress
from textwrap import shorten
from uuid import uuid4

from seed_agents.client import AgentsClient, Refusal
from seed_agents.protocol.actions import CreateSession, GetSession, ListRuns, UpdateSession
from seed_agents.protocol.events import Message
from seed_agents.protocol.frames import Frame
from seed_agents.protocol.records import AgentInfo, SessionInfo
from seed_agents.protocol.teams import Definition, ResolvedModel, Subagent, subagent_state
from seed_agents.state.definitions import prompt_markdown
from seed_agents.state.directory.feed import ServerFeed
from seed_agents.state.directory.window import SessionWindow, newest
from seed_agents.state.projects.feeds import RosterFeed
from seed_agents.state.sending import TypedMessage, send_message

_SPAWNED = "Subagent: "
"""Starts the title of a spawned session, which nothing else tells from a chat."""
_LONGEST_TEXT = 8000
_READS_AT_ONCE = 6
_RECHECK_SECONDS = 2


async def spawn_as_chat(client: AgentsClient, agent_id: str, task: str) -> str:
    """Returns the new session's id."""
    message = TypedMessage(id=uuid4().hex, text=task, sent_at=0)
    title = _SPAWNED + " ".join(task.split())[:60]
    session_id = (await client.send(CreateSession(agent_id=agent_id))).session_id
    # Seed's own server replaces a title given at creation with a generated one.
    await client.send(UpdateSession(session_id=session_id, title=title))
    await send_message(client, session_id, message)
    return session_id


class PlainFeed(RosterFeed):
    def __init__(self, server: ServerFeed) -> None:
        super().__init__(server, subagents=self._read_subagents)
        self._server = server
        self._sessions = SessionWindow(any_depth=True)
        self._settled: dict[tuple[str, int], Subagent] = {}
        self._described: tuple[list[AgentInfo], list[Definition]] = ([], [])

    @property
    def definitions(self) -> list[Definition]:
        agents = [agent for agent in self._server.agents.values() if agent.can_chat]
        if agents != self._described[0]:
            self._described = agents, [_definition(agent) for agent in agents]
        return self._described[1]

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(super().run())
            while True:
                # A run can end, or be cancelled, with no word about its session.
                await asyncio.sleep(_RECHECK_SECONDS)
                if any(each.state in ("queued", "running") for each in self.subagents):
                    self.reread("subagents")

    def _windows(self) -> list[SessionWindow]:
        return [self._sessions]

    def _hear(self, frame: Frame) -> None:
        """Only sessions matter here, and `_put` hears of those."""

    def _put(self, session: SessionInfo) -> None:
        super()._put(session)
        if _is_subagent(session):
            self.reread("subagents")

    async def _read(self, parts: set[str]) -> None:
        if "sessions" in parts:
            await self._read_sessions()
        await self._read_subagents()

    async def _read_subagents(self) -> None:
        sessions = [session for _, session in newest([self._sessions]) if _is_subagent(session)]
        sessions.sort(key=lambda session: session.created_at, reverse=True)
        turns = asyncio.Semaphore(_READS_AT_ONCE)

        async def read(session: SessionInfo) -> Subagent | None:
            async with turns:
                with suppress(Refusal):  # It was deleted meanwhile.
                    return self._settled.get((session.id, session.updated_at)) or await self._describe(
                        session
                    )

        found = await asyncio.gather(*map(read, sessions[: self._depth]))
        self.subagents, self.has_older = list(filter(None, found)), len(sessions) > self._depth
        self._settled = {
            (each.session_id, each.updated_at): each
            for each in self.subagents
            if each.state in ("done", "error")
        }

    async def _describe(self, session: SessionInfo) -> Subagent | None:
        runs = (await self.client.send(ListRuns(session_id=session.id))).runs
        if not runs:
            return None
        run = max(runs, key=lambda run: run.created_at)
        events = (await self.client.send(GetSession(session_id=session.id))).events
        said = [each.event for each in events if isinstance(each.event, Message) and each.event.content]
        task = next((each.content for each in said if each.role == "user"), session.title or "")
        answer = next((each.content for each in reversed(said) if each.role == "assistant"), "")
        state = subagent_state(run.status)
        failure = run.error.message if run.error else "It was cancelled."
        agent = self._server.agents.get(session.agent_id)
        name = agent.definition.name if agent else "Subagent"
        return Subagent(
            run_id=run.id,
            root_run_id=run.root_run_id,
            session_id=session.id,
            agent_id=session.agent_id,
            name=name,
            title=name,
            task=task[:_LONGEST_TEXT],
            state=state,
            result={"done": answer, "error": failure}.get(state, "")[:_LONGEST_TEXT],
            usage=run.usage,
            created_at=session.created_at,
            updated_at=session.updated_at,
            finished_at=run.finished_at,
        )


def _is_subagent(session: SessionInfo) -> bool:
    return bool(session.parent_session_id) or (session.title or "").startswith(_SPAWNED)


def _definition(agent: AgentInfo) -> Definition:
    own = agent.definition
    return Definition(
        id=agent.id,
        name=own.name,
        title=own.name,
        description=shorten(prompt_markdown(own.system_prompt[:1000]), 200, placeholder="…"),
        tools=own.tools or [],
        model=ResolvedModel(provider=own.model_provider, model=own.model, step="definition"),
    )
