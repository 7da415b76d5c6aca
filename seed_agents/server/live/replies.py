"""The replies that are being streamed, in any worker. Each worker pieces them together from the same news."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import Row

from seed_agents.protocol.model import JsonMap
from seed_agents.server.live.hub import JOINED, NEWS_MISSED, Hub, Notice, appended_part, chat_topics

PATCH, REPLY_OVER = "patch", "reply-over"
TEXT, REASONING = "textDelta", "reasoningDelta"


class Source(NamedTuple):
    """The round of a run that a reply is written in."""

    run_id: str
    account: str
    session_id: str
    rounds: int
    topics: tuple[str, ...]

    @classmethod
    def of(cls, run: Row) -> "Source":
        return cls(run.id, run.account, run.session_id, run.rounds, chat_topics(run))


@dataclass
class Reply:
    source: Source
    partial_id: str
    patches: int = 0
    began: float = field(default_factory=time.monotonic)
    pieces: dict[str, list[str]] = field(default_factory=lambda: {TEXT: [], REASONING: []})
    status: JsonMap = field(default_factory=dict)

    def streamed(self, kind: str) -> str:
        return "".join(self.pieces[kind])

    def so_far(self) -> JsonMap:
        texts = {kind: self.streamed(kind) for kind, pieces in self.pieces.items() if pieces}
        return {"soFar": True, **texts, **self.status}

    def notice(self, patch: JsonMap) -> Notice:
        return appended_part(
            f"sessions/{self.source.session_id}", self.partial_id, patch, *self.source.topics
        )


class Replies:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._by_run: dict[str, Reply] = {}
        hub.listeners[PATCH].add(self._add)
        hub.listeners[REPLY_OVER].add(self.end)
        hub.listeners[JOINED].add(self._brief_newcomer)
        hub.listeners[NEWS_MISSED].add(self._by_run.clear)

    def __iter__(self) -> Iterator[Reply]:
        return iter(self._by_run.values())

    def missed_in(self, session_id: str) -> list[Notice]:
        """For a late subscriber. Text still in a batch reaches them with everyone else."""
        return [reply.notice(reply.so_far()) for reply in self if reply.source.session_id == session_id]

    def end(self, run_id: str) -> None:
        if reply := self._by_run.pop(run_id, None):
            self._hub.deliver(reply.notice({"done": True}))

    def _add(self, source: Source, partial_id: str, number: int, patch: JsonMap) -> None:
        source = Source(*source)
        reply = self._by_run.get(source.run_id)
        if reply is None or reply.partial_id != partial_id:
            # A reply without its beginning would mislead. Its stored event will do.
            if number and not patch.get("soFar"):
                return
            self.end(source.run_id)
            reply = self._by_run[source.run_id] = Reply(source, partial_id, number)
        if number != reply.patches:
            return
        reply.patches += 1
        reply.source = source
        for name, value in patch.items():
            if name in reply.pieces:
                reply.pieces[name].append(value)
            else:
                reply.status[name] = value
        self._hub.deliver(reply.notice(patch))

    def _brief_newcomer(self) -> None:
        for reply in self:
            self._hub.relay((PATCH, reply.source, reply.partial_id, reply.patches - 1, reply.so_far()))
