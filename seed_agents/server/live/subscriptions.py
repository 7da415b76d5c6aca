"""Which of the hub's topics one socket hears. That follows who an agent is shared with as it changes."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from seed_agents.server.live.hub import Audience, Hub, Subscriber, members_topic, public_topic, visitor_topic


@dataclass
class _Subscription:
    agent_id: str | None
    """None for the account's own key."""
    visitor: str | None = None
    """The visitor whose chat the session or run belongs to."""
    topics: set[str] = field(default_factory=set)


class Subscriptions:
    def __init__(self, hub: Hub, subscriber: Subscriber, account: str) -> None:
        self.account = account
        self.by_key: dict[str, _Subscription] = {}
        self._hub, self._subscriber = hub, subscriber
        self._own_key = f"account/{account}"

    def add_account(self, shared_agent_ids: Iterable[str]) -> None:
        self.by_key.setdefault(self._own_key, _Subscription(None))
        self._hear(self._own_key, {self._own_key, *map(members_topic, shared_agent_ids)})

    def add(self, key: str, audience: Audience, visitor: str | None) -> None:
        self.by_key.setdefault(key, _Subscription(audience.agent_id, visitor))
        self._hear(key, self._topics(key, audience))

    def follow(self, audience: Audience) -> list[str]:
        """Returns the keys that the account has just lost."""
        if own := self.by_key.get(self._own_key):
            topic = {members_topic(audience.agent_id)}
            joined = self.account in audience.collaborators
            self._hear(self._own_key, own.topics | topic if joined else own.topics - topic)
        affected = [key for key, each in self.by_key.items() if each.agent_id == audience.agent_id]
        for key in affected:
            self._hear(key, self._topics(key, audience))
        return [key for key in affected if key not in self.by_key]

    def clear(self) -> None:
        for key in list(self.by_key):
            self._hear(key, set())

    def _topics(self, key: str, audience: Audience) -> set[str]:
        if self.account == audience.owner or self.account in audience.collaborators:
            return {key}
        if not audience.public:
            return set()
        if key == f"agents/{audience.agent_id}":
            return {public_topic(audience.agent_id), visitor_topic(audience.agent_id, self.account)}
        return {key} if self.by_key[key].visitor == self.account else set()

    def _hear(self, key: str, topics: set[str]) -> None:
        subscription = self.by_key[key]
        for topic in subscription.topics - topics:
            self._hub.remove(topic, self._subscriber)
        for topic in topics - subscription.topics:
            self._hub.add(topic, self._subscriber)
        subscription.topics = topics
        if not topics:
            del self.by_key[key]
