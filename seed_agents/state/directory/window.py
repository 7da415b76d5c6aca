"""The newest part of a list of sessions, and the merging of several servers' parts."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from seed_agents.client import AgentsClient, Refusal
from seed_agents.protocol.actions import ListSessions, SessionsReply
from seed_agents.protocol.records import SessionCursor, SessionInfo
from seed_agents.protocol.teams import DEFAULT_PROJECT

PAGE_SIZE = 30
_LARGEST_PAGE = 200
_MOST_CHILDREN = 2000

Position = tuple[int, str]


def position(session: SessionInfo) -> Position:
    return session.updated_at, session.id


def project_of(session: SessionInfo) -> str:
    return session.project_id or DEFAULT_PROJECT


@dataclass
class SessionWindow:
    """Holds every session at or above its cursor: top-level ones unless it says otherwise."""

    agent_id: str | None = None
    parent_id: str | None = None
    """Then it holds all of that session's children."""
    any_depth: bool = False
    project_id: str | None = None
    may_vanish: bool = False
    """It is no failure if its agent or project is gone."""
    sessions: dict[str, SessionInfo] = field(default_factory=dict)
    cursor: SessionCursor | None = None
    depth: int = PAGE_SIZE
    """How many a reload reads at least."""

    @property
    def horizon(self) -> Position | None:
        return self.cursor and (self.cursor.updated_before, self.cursor.id_before)

    def put(self, session: SessionInfo) -> None:
        is_at_depth = self.any_depth or session.parent_session_id == self.parent_id
        if self.project_id not in (None, project_of(session)):
            self.sessions.pop(session.id, None)
        elif is_at_depth and self.agent_id in (None, session.agent_id):
            self.sessions[session.id] = session

    def of_agent(self, agent_id: str) -> "SessionWindow":
        """One agent's part of it, which can then be read further down by itself."""
        own = {each.id: each for each in self.sessions.values() if each.agent_id == agent_id}
        return SessionWindow(agent_id, sessions=own, cursor=self.cursor, may_vanish=True)

    def of_project(self, project_id: str) -> "SessionWindow":
        own = {each.id: each for each in self.sessions.values() if project_of(each) == project_id}
        return SessionWindow(project_id=project_id, sessions=own, cursor=self.cursor, may_vanish=True)

    async def reload(self, client: AgentsClient) -> None:
        """Reads as far down as before, so that a reader who pressed Load more keeps their place."""
        if self.parent_id:
            wanted = _MOST_CHILDREN
        else:
            wanted = _LARGEST_PAGE if self.any_depth else max(len(self.sessions), self.depth)
        sessions: dict[str, SessionInfo] = {}
        cursor = None
        while True:
            page = await self._read(client, cursor, min(wanted - len(sessions), _LARGEST_PAGE))
            sessions |= {session.id: session for session in page.sessions}
            cursor = page.next_cursor
            if cursor is None or len(sessions) >= wanted or not page.sessions:
                break
        self.sessions, self.cursor = sessions, cursor

    async def load_more(self, client: AgentsClient) -> None:
        if (cursor := self.cursor) is None:
            return
        page = await self._read(client, cursor, PAGE_SIZE)
        if self.cursor == cursor:
            self.sessions = {session.id: session for session in page.sessions} | self.sessions
            self.cursor = page.next_cursor

    async def _read(self, client: AgentsClient, cursor: SessionCursor | None, limit: int) -> SessionsReply:
        read = ListSessions(
            agent_id=self.agent_id,
            parent_session_id=self.parent_id,
            include_children=self.any_depth or self.parent_id is not None,
            project_id=self.project_id,
            cursor=cursor,
            limit=limit,
            without_prompts=True,
        )
        try:
            return await client.send(read)
        except Refusal as refusal:
            if (self.parent_id or self.may_vanish) and refusal.status == 404:
                return SessionsReply(sessions=[])
            raise


def newest(windows: Sequence[SessionWindow], count: int | None = None) -> list[tuple[int, SessionInfo]]:
    """Sessions newest first, each with the index of its window. Exact if no window is `behind`."""
    held = [
        (index, session)
        for index, window in enumerate(windows)
        for session in window.sessions.values()
        if position(session) >= (window.horizon or (0, ""))
    ]
    return sorted(held, key=lambda entry: position(entry[1]), reverse=True)[:count]


def behind(windows: Sequence[SessionWindow], count: int) -> list[SessionWindow]:
    """Those that may not have read a session which belongs among the `count` newest."""
    shown = newest(windows, count)
    floor = position(shown[-1][1]) if len(shown) == count else (0, "")
    return [window for window in windows if window.horizon and window.horizon > floor]
