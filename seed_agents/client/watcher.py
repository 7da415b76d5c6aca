"""One reader's place in a subscription: what it has seen, so that nothing is skipped or repeated."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress

from cachetools import LRUCache

from seed_agents.protocol.errors import Refusal, SeedAgentsError, Unreachable
from seed_agents.protocol.events import SessionEvent
from seed_agents.protocol.frames import (
    AccountChanged,
    AgentChanged,
    EventAppended,
    Frame,
    JournalAppended,
    KeyedFrame,
    PartialAppended,
    RunChanged,
    SessionChanged,
    Subscribed,
)

MAX_BACKLOG = 10_000
QUIET_SECONDS = 1.0
_RETRY_SECONDS = 1.0
_TRY_AGAIN = (429, 503)

ReadEvents = Callable[[str, int, int | None], Awaitable[list[SessionEvent]]]
"""Takes a session id and two exclusive bounds on `seq`."""


class Disconnected(Frame):
    """Made by the client, never sent by a server. The client is already trying again."""

    tag = "disconnected"
    message: str


class Watcher:
    def __init__(self, key: str, after_seq: int, read_events: ReadEvents) -> None:
        self.key = key
        self.scope, _, self.id = key.partition("/")
        self.seq = after_seq
        self.needs_subscribing = True
        self.ask_to_subscribe: Callable[[], None] = lambda: None
        self._read_events = read_events
        self._backlog: deque[Frame | SeedAgentsError] = deque()
        self._arrived = asyncio.Event()
        self._overflowed = False
        self._may_have_missed_last_event = False
        self._journal_rows: set[tuple[str, int]] = set()
        self._partial_lengths = LRUCache[str, tuple[int, int]](maxsize=64)

    def wants(self, frame: KeyedFrame) -> bool:
        if self.needs_subscribing:
            return False
        if frame.key == self.key:
            return not isinstance(frame, Subscribed)
        # A subscription also brings changes to what lies under it, and those carry their own keys.
        match self.scope, frame:
            case "account", SessionChanged() | AgentChanged() | RunChanged():
                return frame.value.account == self.id
            case "agents", SessionChanged() | AccountChanged():
                return frame.value.agent_id == self.id
        return False

    def put(self, item: Frame | SeedAgentsError) -> None:
        # A reader this far behind subscribes again once it has caught up, and is replayed the rest.
        self._overflowed |= len(self._backlog) >= MAX_BACKLOG
        if not self._overflowed or isinstance(item, SeedAgentsError):
            self._backlog.append(item)
            self._arrived.set()

    async def next_frames(self) -> list[Frame]:
        """Waits for the next frame, and returns what it adds: perhaps nothing, perhaps missed events too."""
        if not self._backlog:
            return await self._wait()
        match item := self._backlog.popleft():
            case SeedAgentsError():
                raise item
            case EventAppended():
                return await self._in_order(item)
            case JournalAppended():
                is_new = (item.run_id, item.seq) not in self._journal_rows
                self._journal_rows.add((item.run_id, item.seq))
                return [item] if is_new else []
            case PartialAppended():
                return [self._without_repeated_text(item)]
            case _:
                self._may_have_missed_last_event |= isinstance(item, Subscribed) and self.scope == "sessions"
                return [item]

    async def _wait(self) -> list[Frame]:
        if self._overflowed:
            self._overflowed, self.needs_subscribing = False, True
            self.ask_to_subscribe()
        self._arrived.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(QUIET_SECONDS if self._may_have_missed_last_event else None):
                await self._arrived.wait()
                return []
        # Some servers read the replay before they register the socket. An event written in between shows as
        # a gap when the next one comes; this finds it when there is no next one.
        missed = await self._missed(None)
        if missed is None or self._backlog:
            return []
        self._may_have_missed_last_event = False
        return self._accept(missed)

    async def _in_order(self, frame: EventAppended) -> list[Frame]:
        missed = await self._missed(frame.event.seq) if frame.event.seq > self.seq + 1 else []
        if missed is None:
            self._backlog.appendleft(frame)
            await asyncio.sleep(_RETRY_SECONDS)
            return []
        if frame.event.seq <= self.seq:
            return []
        frames = [*self._accept(missed), frame]
        self.seq = frame.event.seq
        return frames

    async def _missed(self, before_seq: int | None) -> list[SessionEvent] | None:
        """None if the server cannot say for now."""
        try:
            return await self._read_events(self.id, self.seq, before_seq)
        except (Unreachable, Refusal) as problem:
            if isinstance(problem, Refusal) and problem.status not in _TRY_AGAIN:
                raise
        return None

    def _accept(self, events: list[SessionEvent]) -> list[Frame]:
        fresh = [event for event in events if event.seq > self.seq]
        self.seq = fresh[-1].seq if fresh else self.seq
        return [EventAppended(key=self.key, event=event) for event in fresh]

    def _without_repeated_text(self, frame: PartialAppended) -> PartialAppended:
        text_seen, reasoning_seen = self._partial_lengths.get(frame.partial_id) or (0, 0)
        text, reasoning = frame.patch.text_delta or "", frame.patch.reasoning_delta or ""
        if frame.patch.so_far:
            text, reasoning = text[text_seen:], reasoning[reasoning_seen:]
            rest = {"text_delta": text or None, "reasoning_delta": reasoning or None, "so_far": None}
            frame = frame.model_copy(update={"patch": frame.patch.model_copy(update=rest)})
        self._partial_lengths[frame.partial_id] = (text_seen + len(text), reasoning_seen + len(reasoning))
        return frame
