"""What one tab has been sent of a session's runs, and so what to send it next."""

import secrets
from typing import Any

from seed_agents.state.hub import Changes
from seed_agents.state.runs.feed import RunsFeed
from seed_agents.state.runs.parts import ALWAYS_WANTED, LOADING, Parts
from seed_agents_ui.live_parts import PartsPatch, edits_between


class RunsViewer:
    def __init__(self, feed: RunsFeed) -> None:
        self.feed = feed
        self._opened_on = feed.chat.session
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

    def moved_to(self) -> str:
        """Where the conversation has gone since this tab began to watch it, if anywhere."""
        chat = self.feed.chat
        self._opened_on = self._opened_on or chat.session
        before, now = (each and each.continued_to for each in (self._opened_on, chat.session))
        if now and (not before or now.created_at > before.created_at):
            return chat.links.session(now.session_id)
        return ""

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
        return PartsPatch(self.feed.chat.session_id, self._seq, fresh, edits)
