"""What one tab has been sent of a session, and so what to send it next."""

import math
import secrets

from seed_agents.state.hub import Changes
from seed_agents.state.transcript.feed import PAGE_SIZE, SessionFeed
from seed_agents.state.transcript.live import LiveReply
from seed_agents_ui.conversation import Found, TranscriptPatch
from seed_agents_ui.rows import Row

STRIDE = 500
"""How many events or rows are taken at a time on the way back to a linked one."""
_ROWS_ABOVE_LINKED = 20


class Viewer:
    def __init__(self, feed: SessionFeed, conversation: str) -> None:
        self.feed, self.conversation = feed, conversation
        self.requests = Changes()
        # No patch of an earlier viewer of the same tab can be taken for the one before ours.
        self._seq = secrets.randbelow(2**31)
        self._since: float | None = None
        """The tab is to have the rows of this order and later."""
        self._sent_since: float | None = None
        """None when it needs a snapshot."""
        self._revision = 0
        self._reply: LiveReply | None = None
        self._pieces = 0
        self._outline = (False, "")
        self._found: Found | None = None

    async def show_earlier(self, before: float) -> None:
        """Asking twice for the same rows loads one page."""
        if self._since is None or (self._since < before and self._rows(self._since, before)):
            return
        while self.feed.has_earlier and not self._rows(-math.inf, self._since):
            await self.feed.load_earlier()
        self._since = self._page_start(self._since)
        self.requests.announce()

    async def start_over(self, since: float | None) -> None:
        await self.feed.load()
        while since is not None and self.feed.has_earlier and self.feed.log.events[0].seq > since + 0.5:
            await self.feed.load_earlier()
        self._since, self._sent_since = since, None
        self.requests.announce()

    async def find(self, event_id: str) -> None:
        """Goes one stride back towards an event's row. The tab asks again, and so sets the pace."""
        feed = self.feed
        await feed.load()
        if not feed.log.event(event_id):
            await feed.catch_up()
        while not (row := feed.log.row_showing(event_id)) and feed.has_earlier:
            await feed.load_earlier(STRIDE)
        since = self._page_start(math.inf) if self._since is None else self._since
        if row and row.order < since:
            since = max(self._page_start(since, STRIDE), self._page_start(row.order, _ROWS_ABOVE_LINKED))
        if not row or row.order >= since:
            self._found = Found(event_id, row.key if row else "")
        self._since = since
        self.requests.announce()

    def next_patch(self) -> TranscriptPatch | None:
        """None if the tab is up to date."""
        feed, log, reply = self.feed, self.feed.log, self.feed.live.reply
        if feed.session is None:
            return None
        if self._since is None:
            self._since = self._page_start(math.inf)

        snapshot = self._sent_since is None
        if self._sent_since is None:
            rows, self._reply = self._rows(self._since, math.inf), None
        else:
            rows = [row for row in log.changed_since(self._revision) if row.order >= self._sent_since]
            if self._since < self._sent_since:
                rows += self._rows(self._since, self._sent_since)

        removed, growth = [], None
        if reply is not self._reply:
            removed = [self._reply.key] if self._reply and self._reply.key not in log.rows else []
            rows += [reply.row()] if reply else []
        elif reply and len(reply.pieces) > self._pieces:
            growth = reply.growth(self._pieces)

        has_earlier = feed.has_earlier or (bool(log.events) and log.events[0].seq < self._since)
        outline = (has_earlier, feed.live.activity if feed.busy else "")
        found, self._found = self._found, None
        changed = snapshot or rows or removed or growth or found or outline != self._outline
        self._sent_since, self._revision, self._outline = self._since, log.revision, outline
        self._reply, self._pieces = reply, len(reply.pieces) if reply else 0
        if not changed:
            return None
        self._seq += 1
        rows.sort(key=lambda row: row.order)
        return TranscriptPatch(self.conversation, self._seq, snapshot, rows, removed, growth, *outline, found)

    def _rows(self, since: float, before: float) -> list[Row]:
        return [row for row in self.feed.log.rows.values() if since <= row.order < before]

    def _page_start(self, before: float, count: int = 0) -> float:
        count = count or PAGE_SIZE
        orders = sorted(row.order for row in self._rows(-math.inf, before))
        if len(orders) > count:
            return orders[-count]
        if self.feed.has_earlier:
            return min(before, self.feed.log.events[0].seq - 0.5)
        return -math.inf
