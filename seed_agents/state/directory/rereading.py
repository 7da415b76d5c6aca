"""A feed that listens to one key, and reads again whatever a hint says has changed."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from contextlib import aclosing

from seed_agents.client import AgentsClient, Disconnected, SeedAgentsError
from seed_agents.protocol.frames import ACCESS_HINTS, AccountChanged, Frame, Hint, SessionChanged, Subscribed
from seed_agents.protocol.records import SessionInfo
from seed_agents.state.directory.window import SessionWindow
from seed_agents.state.hub import Changes

PAUSE_AFTER_FAILURE = 3.0
_PAUSE_BETWEEN_READS = 0.1
AGENT_HINTS = ("agent-updated", "agent-deleted", *ACCESS_HINTS)
"""After these, a feed that follows one agent reads it again."""
_SESSION_HINTS = ("session-created", "session-updated", "session-deleted")


class RereadingFeed(ABC):
    pause_after_failure = PAUSE_AFTER_FAILURE

    def __init__(self, client: AgentsClient, key: str, **readers: Callable[[], Awaitable[None]]) -> None:
        """Each reader refreshes the part it is named for. The part `sessions` is handled here."""
        self.client = client
        self.changes = Changes()
        self.loaded = False
        self.problem = ""
        self._key = key
        self._readers = {**readers, "sessions": self._read_sessions}
        self._stale: set[str] = set()
        self._went_stale = asyncio.Event()
        self._reading_sessions = False

    def _windows(self) -> list[SessionWindow]:
        return []

    @abstractmethod
    def _hear(self, frame: Frame) -> None: ...

    def reread(self, *parts: str) -> None:
        self._stale.update(parts)
        self._went_stale.set()

    async def load_more(self, window: SessionWindow) -> None:
        await window.load_more(self.client)
        self.changes.announce()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._listen())
            tasks.create_task(self._read_what_is_stale())

    async def _listen(self) -> None:
        while True:
            try:
                async with aclosing(self.client.watch(self._key)) as frames:
                    async for frame in frames:
                        self._hear(frame)
                        self._apply(frame)
            except SeedAgentsError as error:
                self._failed(error)
                await asyncio.sleep(self.pause_after_failure)

    def _apply(self, frame: Frame) -> None:
        match frame:
            case Subscribed():
                self.reread(*self._readers)
            case Disconnected(message=message):
                self._report(message)
            case SessionChanged(value=session):
                self._put(session)
            case AccountChanged(value=Hint(session=session, reason=why)) if (
                session and why != "session-deleted"
            ):
                self._put(session)
            case AccountChanged(value=Hint(reason=why)) if why in _SESSION_HINTS:
                self.reread("sessions")

    def _put(self, session: SessionInfo) -> None:
        for window in self._windows():
            window.put(session)
        if self._reading_sessions:
            # The reply on its way may be older than this.
            self.reread("sessions")
        self.changes.announce()

    def _failed(self, error: SeedAgentsError) -> None:
        self._report(str(error))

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
                self._failed(error)
                await asyncio.sleep(self.pause_after_failure)
                self.reread(*parts)
            else:
                self.loaded |= parts == self._readers.keys()
                self._report("")
                await asyncio.sleep(_PAUSE_BETWEEN_READS)

    async def _read(self, parts: set[str]) -> None:
        await asyncio.gather(*(self._readers[part]() for part in parts))

    async def _read_sessions(self) -> None:
        self._reading_sessions = True
        try:
            await asyncio.gather(*(window.reload(self.client) for window in self._windows()))
        finally:
            self._reading_sessions = False
