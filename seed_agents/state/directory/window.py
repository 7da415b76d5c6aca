"""The newest part of a list of sessions, and the merging of several servers' parts."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from seed_agents.client import AgentsClient
from seed_agents.protocol.actions import ListSessions, SessionsReply
from seed_agents.protocol.records import SessionCursor, SessionInfo

PAGE_SIZE = 30
_LARGEST_PAGE = 200

Position = tuple[int, str]


def position(session: SessionInfo) -> Position:
    return session.updated_at, session.id


@dataclass
class SessionWindow:
    """Holds every top-level session at or above its cursor, of one agent or of all."""

    agent_id: str | None = None
    sessions: dict[str, SessionInfo] = field(default_factory=dict)
    cursor: SessionCursor | None = None
    loaded: bool = False

    @property
    def horizon(self) -> Position | None:
        return self.cursor and (self.cursor.updated_before, self.cursor.id_before)

    def put(self, session: SessionInfo) -> None:
        if not session.parent_session_id and self.agent_id in (None, session.agent_id):
            self.sessions[session.id] = session

    async def reload(self, client: AgentsClient) -> None:
        """Reads as far down as before, so that a reader who pressed Load more keeps their place."""
        wanted = max(len(self.sessions), PAGE_SIZE)
        sessions: dict[str, SessionInfo] = {}
        cursor = None
        while True:
            page = await self._read(client, cursor, min(wanted - len(sessions), _LARGEST_PAGE))
            sessions |= {session.id: session for session in page.sessions}
            cursor = page.next_cursor
            if cursor is None or len(sessions) >= wanted or not page.sessions:
                break
        self.sessions, self.cursor, self.loaded = sessions, cursor, True

    async def load_more(self, client: AgentsClient) -> None:
        if (cursor := self.cursor) is None:
            return
        page = await self._read(client, cursor, PAGE_SIZE)
        if self.cursor == cursor:
            self.sessions = {session.id: session for session in page.sessions} | self.sessions
            self.cursor = page.next_cursor

    async def _read(self, client: AgentsClient, cursor: SessionCursor | None, limit: int) -> SessionsReply:
        read = ListSessions(agent_id=self.agent_id, include_children=False, cursor=cursor, limit=limit)
        return await client.send(read)


def merge(windows: Sequence[SessionWindow]) -> list[tuple[int, SessionInfo]]:
    """Sessions newest first, each with the index of its window.

    The list stops at the highest horizon: below that, a session not yet read could belong between two shown.
    """
    floor = max((window.horizon for window in windows if window.horizon), default=(0, ""))
    shown = [
        (index, session)
        for index, window in enumerate(windows)
        for session in window.sessions.values()
        if position(session) >= floor
    ]
    return sorted(shown, key=lambda entry: position(entry[1]), reverse=True)
