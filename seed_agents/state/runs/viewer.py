"""What one tab has been sent of a session's runs, and so what to send it next."""

import secrets
from typing import Any

from seed_agents.state.hub import Changes
from seed_agents.state.runs.feed import RunsFeed
from seed_agents.state.runs.parts import ALWAYS_WANTED, LOADING, Parts
from seed_agents_ui.live_parts import PartsPatch, edits_between


class RunsViewer:
    def __init__(self, feed: RunsFeed, scope: str) -> None:
        self.feed, self.scope = feed, scope
        self.requests = Changes()
        self._parts = Parts(feed)
        # No patch of an earlier viewer of the same tab can be taken for the one before ours.
        self._seq = secrets.randbelow(2**31)
        self._wanted: list[str] = []
        self._sent: dict[str, Any] | None = None

    def want(self, keys: list[str], *, lost: bool = False) -> None:
        self._wanted = keys
        if lost:
            self._sent = None
        self.requests.announce()

    def next_patch(self) -> PartsPatch | None:
        """None if the tab is up to date."""
        fresh, sent = self._sent is None, self._sent or {}
        edits = []
        for key in dict.fromkeys((*ALWAYS_WANTED, *self._wanted)):
            if (value := self._parts.get(key)) is not LOADING:
                edits += edits_between(sent.get(key, LOADING), value, (key,))
                sent[key] = value
        self._sent = sent
        if not (fresh or edits):
            return None
        self._seq += 1
        return PartsPatch(self.scope, self._seq, fresh, edits)
