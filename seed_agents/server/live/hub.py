"""Hands each frame to the subscribers of its topics, in every worker. It lives on the event loop."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

from sqlalchemy import Row

from seed_agents.protocol.model import JsonMap, json_text

News = tuple[Any, ...]
"""What one worker tells them all: a name, then arguments that JSON can carry."""
NOTICE, AUDIENCE = "notice", "audience"
RUN_STATUS, OWN_RUN_STATUS = "run-status", "own-run-status"
"""A run has been claimed, parked or ended. Only the worker that did it hears the second, with the row."""
JOINED = "joined"
"""A worker has begun to listen."""
NEWS_MISSED = "news-missed"
"""Heard only by a worker that has lost touch with the others, and again when it is back."""


@dataclass
class Notice:
    """A frame and the subscription keys that receive it. It is encoded once, and only if someone listens."""

    topics: tuple[str, ...]
    frame: JsonMap
    whole: JsonMap | None = None
    """If `frame` is truncated, the form for protocol 1 clients, which cannot fetch the rest."""

    @cached_property
    def text(self) -> str:
        return json_text(self.frame)

    def text_for(self, protocol: int) -> str:
        return json_text(self.whole) if self.whole and protocol < 2 else self.text

    @property
    def news(self) -> News:
        return NOTICE, self.topics, self.frame, self.whole

    def addressed_to(self, account: str) -> "Notice":
        """Clients route by a frame's key, so a hint must carry that of the account that hears it."""
        key = self.frame["key"]
        if not key.startswith("account/") or key == (own := f"account/{account}"):
            return self
        return Notice(self.topics, self.frame | {"key": own})


def change(key: str, value: JsonMap, *also: str) -> Notice:
    return Notice((key, *also), {"_": "change", "key": key, "value": value})


def appended_part(key: str, partial_id: str, patch: JsonMap, *also: str, **fields: str) -> Notice:
    frame = {"_": "appendPartial", "key": key, **fields, "partialId": partial_id, "patch": patch}
    return Notice((key, *also), frame)


def members_topic(agent_id: str) -> str:
    """Heard on the `account/` key of each collaborator."""
    return f"members/{agent_id}"


def public_topic(agent_id: str) -> str:
    """Heard by every visitor on the agent's key. The key's own topic has all chats, and is for members."""
    return f"public/{agent_id}"


def visitor_topic(agent_id: str, visitor: str) -> str:
    return f"visitor/{agent_id}/{visitor}"


def chat_topics(session: Row) -> tuple[str, ...]:
    """Those who may follow a session, or a run of it, on its agent's key."""
    own = (visitor_topic(session.agent_id, session.visitor),) if session.visitor else ()
    return (f"agents/{session.agent_id}", *own)


def hint(account: str, reason: str, agent_id: str | None = None, **details: object) -> Notice:
    """Tells an account that something should be read again.

    With `agent_id`, the account is its owner, and everyone who may see the agent is told, visitors included.
    """
    if agent_id is None:
        return change(f"account/{account}", {"reason": reason})
    value = {"reason": reason, "agentId": agent_id, **details}
    topics = (f"agents/{agent_id}", members_topic(agent_id), public_topic(agent_id))
    return change(f"account/{account}", value, *topics)


def session_hint(session: Row, reason: str, /, **details: object) -> Notice:
    """A hint for those who may see the session."""
    value = {"reason": reason, "agentId": session.agent_id, "sessionId": session.id, **details}
    return change(f"account/{session.account}", value, members_topic(session.agent_id), *chat_topics(session))


@dataclass(frozen=True)
class Audience:
    """Who may see an agent."""

    agent_id: str
    owner: str
    collaborators: frozenset[str]
    public: bool

    @property
    def news(self) -> News:
        return AUDIENCE, self.agent_id, self.owner, sorted(self.collaborators), self.public


class Subscriber(Protocol):
    def deliver(self, notice: Notice) -> None: ...


class Hub:
    def __init__(self) -> None:
        self.relay: Callable[[News], None] = lambda _: None
        """Passes news to the other workers."""
        self.on_audience: set[Callable[[Audience], None]] = set()
        """Each is called when the people who may see an agent change."""
        self.listeners: defaultdict[str, set[Callable[..., object]]] = defaultdict(set)
        """By the name of the news that they are called with."""
        self.listeners[NOTICE].add(lambda *parts: self.deliver(Notice(*parts)))
        self.listeners[AUDIENCE].add(self._admit)
        self._subscribers: dict[str, set[Subscriber]] = {}

    def add(self, topic: str, subscriber: Subscriber) -> None:
        self._subscribers.setdefault(topic, set()).add(subscriber)

    def remove(self, topic: str, subscriber: Subscriber) -> None:
        self._subscribers[topic].discard(subscriber)
        if not self._subscribers[topic]:
            del self._subscribers[topic]

    def publish(self, notice: Notice) -> None:
        self.tell(*notice.news)

    def deliver(self, notice: Notice) -> None:
        """To this worker's subscribers alone."""
        for subscriber in {each for topic in notice.topics for each in self._subscribers.get(topic, ())}:
            subscriber.deliver(notice)

    def tell(self, *news: Any) -> None:
        """Every worker hears it, this one at once. Unlike a transaction's news, a crash can lose it."""
        self.relay(news)
        self.hear(*news)

    def hear(self, name: str, *arguments: Any) -> None:
        for listener in list(self.listeners[name]):
            listener(*arguments)

    def wakeup(self, name: str) -> asyncio.Event:
        """An event that any worker can set, for a keeper, which runs in only one of them."""
        return _Wakeup(self, f"wake/{name}")

    def _admit(self, agent_id: str, owner: str, collaborators: list[str], public: bool) -> None:
        audience = Audience(agent_id, owner, frozenset(collaborators), public)
        for follow in self.on_audience:
            follow(audience)


class _Wakeup(asyncio.Event):
    def __init__(self, hub: Hub, name: str) -> None:
        super().__init__()
        self._hub, self._name = hub, name
        hub.listeners[name].add(super().set)
        hub.listeners[NEWS_MISSED].add(super().set)

    def set(self) -> None:
        self._hub.tell(self._name)
