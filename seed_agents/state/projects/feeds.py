"""A project's definitions, teams and models, and its server's subagents."""

from abc import abstractmethod
from collections import deque
from collections.abc import Awaitable, Callable

from seed_agents.protocol.actions import GetRoster, ListSubagents
from seed_agents.protocol.frames import AccountChanged, AgentChanged, Frame, Hint
from seed_agents.protocol.teams import (
    PROJECTS_CHANGED,
    ROSTER_CHANGED,
    SUBAGENTS_CHANGED,
    Definition,
    ModelSettings,
    Subagent,
    Team,
)
from seed_agents.state.directory.feed import ServerFeed
from seed_agents.state.directory.rereading import RereadingFeed
from seed_agents_ui.teams.views import SubagentView

SUBAGENTS_PAGE = 50
_MOST_REFUSED = 8
_STALE_AFTER = {
    **dict.fromkeys(
        (ROSTER_CHANGED, PROJECTS_CHANGED, "agent-created", "agent-updated", "model-provider-changed"),
        ("roster",),
    ),
    **dict.fromkeys((SUBAGENTS_CHANGED, "session-deleted"), ("subagents",)),
    "agent-deleted": ("roster", "subagents"),
}


class RosterFeed(RereadingFeed):
    """Its changes are announced with those of its server's feed."""

    def __init__(self, server: ServerFeed, **readers: Callable[[], Awaitable[None]]) -> None:
        super().__init__(server.client, f"account/{server.client.account_id}", **readers)
        self.changes = server.changes
        self.teams: list[Team] = []
        self.models: list[ModelSettings] = []
        self.subagents: list[Subagent] = []
        self.refused = deque[SubagentView](maxlen=_MOST_REFUSED)
        """Spawns that never began, so the server has no record of them. The newest is first."""
        self.has_older = False
        self._depth = SUBAGENTS_PAGE

    @property
    @abstractmethod
    def definitions(self) -> list[Definition]: ...

    def read_older(self) -> None:
        self._depth += SUBAGENTS_PAGE
        self.reread("subagents")


class ProjectFeed(RosterFeed):
    """For a server with the `teams` extension."""

    def __init__(self, server: ServerFeed, project_id: str) -> None:
        super().__init__(server, roster=self._read_roster, subagents=self._read_subagents)
        self._project_id = project_id
        self._definitions: list[Definition] = []

    @property
    def definitions(self) -> list[Definition]:
        return self._definitions

    def _hear(self, frame: Frame) -> None:
        match frame:
            case AgentChanged():
                self.reread("roster")
            case AccountChanged(value=Hint(reason=reason)) if reason in _STALE_AFTER:
                self.reread(*_STALE_AFTER[reason])

    async def _read_roster(self) -> None:
        roster = await self.client.send(GetRoster(project_id=self._project_id))
        self._definitions, self.teams, self.models = roster.definitions, roster.teams, roster.models

    async def _read_subagents(self) -> None:
        found: list[Subagent] = []
        cursor = None
        while True:
            page = await self.client.send(ListSubagents(limit=SUBAGENTS_PAGE, cursor=cursor))
            found, cursor = found + page.subagents, page.next_cursor
            if cursor is None or len(found) >= self._depth or not page.subagents:
                break
        self.subagents, self.has_older = found, cursor is not None
