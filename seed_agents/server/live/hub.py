"""Hands each frame to the subscribers of its topics. It lives on the event loop."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from pydantic_core import to_json
from sqlalchemy import Row

from seed_agents.protocol.model import JsonMap

if TYPE_CHECKING:
    from seed_agents.server.live.turn import LiveTurn


def frame_text(frame: JsonMap) -> str:
    # Free-form parts of a record may hold bytes or links, which JSON lacks.
    return to_json(frame, bytes_mode="base64", fallback=str).decode()


@dataclass
class Notice:
    """A frame and the subscription keys that receive it. It is encoded once, and only if someone listens."""

    topics: tuple[str, ...]
    frame: JsonMap
    whole: JsonMap | None = None
    """If `frame` is truncated, the form for protocol 1 clients, which cannot fetch the rest."""

    @cached_property
    def text(self) -> str:
        return frame_text(self.frame)

    def text_for(self, protocol: int) -> str:
        return frame_text(self.whole) if self.whole and protocol < 2 else self.text


def change(key: str, value: JsonMap, *also: str) -> Notice:
    return Notice((key, *also), {"_": "change", "key": key, "value": value})


def hint(account: str, reason: str, agent_id: str | None = None, **details: object) -> Notice:
    """Tells an account, and whoever watches the agent, that something should be read again."""
    if agent_id is None:
        return change(f"account/{account}", {"reason": reason})
    value = {"reason": reason, "agentId": agent_id, **details}
    return change(f"account/{account}", value, f"agents/{agent_id}")


class Subscriber(Protocol):
    def deliver(self, notice: Notice) -> None: ...


class Hub:
    def __init__(self) -> None:
        self.turns: dict[str, LiveTurn] = {}
        """The turns in progress, by session id."""
        self.on_run_status: Callable[[Row], None] = lambda _: None
        """Called with a run that has been claimed, parked or ended."""
        self._subscribers: dict[str, set[Subscriber]] = {}

    def add(self, topic: str, subscriber: Subscriber) -> None:
        self._subscribers.setdefault(topic, set()).add(subscriber)

    def remove(self, topic: str, subscriber: Subscriber) -> None:
        self._subscribers[topic].discard(subscriber)
        if not self._subscribers[topic]:
            del self._subscribers[topic]

    def publish(self, notice: Notice) -> None:
        for subscriber in {each for topic in notice.topics for each in self._subscribers.get(topic, ())}:
            subscriber.deliver(notice)
