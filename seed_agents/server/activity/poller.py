"""Reads the site's feed for the whole server, and only while something waits for it."""

import asyncio
from contextlib import suppress
from typing import NamedTuple

from seed_agents.hypermedia.records import Event
from seed_agents.hypermedia.site import Site
from seed_agents.protocol.errors import SeedAgentsError
from seed_agents.server.activity import delivery
from seed_agents.server.activity.events import Activity, activity_of
from seed_agents.server.activity.matching import is_since
from seed_agents.server.background import log_failure
from seed_agents.server.store import feed, triggers
from seed_agents.server.store.database import Database, Transaction
from seed_agents.server.text import one_line

PAGE_SIZE = 50
MOST_PAGES = 200
MOST_BACKOFF = 12
"""In polling intervals."""
# Other writers wait for each transaction, so a backlog is worked off in several.
AT_A_TIME = 25
OUTAGE = "Activity cannot be read for now. The server keeps trying, and will catch up."
GAP = f"The feed ran more than {PAGE_SIZE * MOST_PAGES:,} events ahead. Those before were missed."


class _Entry(NamedTuple):
    feed_id: str
    activity: Activity | None


class Poller:
    def __init__(self, db: Database, site: Site, seconds: float) -> None:
        self.wanted = db.hub.wakeup("activity")
        """Set it when something has begun to wait for activity."""
        self._db = db
        self._site = site
        self._seconds = seconds

    async def keep(self) -> None:
        backoff = 0
        while True:
            self.wanted.clear()
            try:
                if (since := await self._db.read(delivery.needed_since)) is None:
                    await self.wanted.wait()
                    continue
                backoff = 0 if await self._poll(since) else min(2 * backoff + 1, MOST_BACKOFF - 1)
            except Exception as error:
                log_failure("The activity feed could not be handled", error)
                backoff = MOST_BACKOFF - 1
            await asyncio.sleep(self._seconds)
            # A trigger made during an outage should show it without waiting for the next try.
            with suppress(TimeoutError):
                async with asyncio.timeout(backoff * self._seconds):
                    await self.wanted.wait()

    async def _poll(self, since: int) -> bool:
        """Whether the site answered."""
        try:
            entries, is_whole = await self._unseen(since)
        except SeedAgentsError as problem:
            cause = one_line(str(problem)).removesuffix(" Try again later.")
            await self._db.write(_report, f"{OUTAGE} {cause}")
            return False
        if await self._db.read(triggers.with_error, OUTAGE):
            await self._db.write(_recover)
        for start in range(0, len(entries), AT_A_TIME):
            await self._db.write(delivery.deliver, entries[start : start + AT_A_TIME])
        if not is_whole:
            await self._db.write(_report, GAP)
        return True

    async def _unseen(self, since: int) -> tuple[list[_Entry], bool]:
        """Oldest first, and whether they reach back far enough.

        The position is a list of ids. A time would not do, as an author can claim any time in the future.
        """
        seen, entries, token = set(await self._db.read(feed.seen)), [], None
        for _ in range(MOST_PAGES):
            page = await self._site.events(order="observed", page_size=PAGE_SIZE, page_token=token)
            unseen = [each for each in page.events if each.feed_event_id not in seen]
            entries += await asyncio.to_thread(_entries, unseen) if unseen else ()
            reached = len(unseen) < len(page.events) or any(
                not is_since(each.event_at_ms, since) for each in unseen
            )
            if reached or not (token := page.next_page_token):
                return entries[::-1], True
        return entries[::-1], False


def _entries(events: list[Event]) -> list[_Entry]:
    return [_Entry(each.feed_event_id, activity_of(each)) for each in events]


def _report(tx: Transaction, problem: str) -> None:
    for trigger in triggers.on_the_feed(tx):
        if trigger.last_error != problem:
            triggers.change_to(tx, trigger.id, last_error=problem)


def _recover(tx: Transaction) -> None:
    for trigger in triggers.with_error(tx, OUTAGE):
        triggers.change_to(tx, trigger.id, last_error=None)
