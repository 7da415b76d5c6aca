"""Puts the text of embedded documents in place of their embeds."""

import asyncio
import contextvars
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from cachetools import LRUCache

from seed_agents.hypermedia.changes import walk
from seed_agents.hypermedia.guide import BUILT_IN_GUIDE, GUIDE
from seed_agents.hypermedia.markdown import embedded_links, replace_embeds, to_markdown
from seed_agents.hypermedia.records import Document
from seed_agents.hypermedia.site import Site
from seed_agents.protocol.blocks import BlockNode
from seed_agents.protocol.errors import Refusal, SeedAgentsError, Unreachable
from seed_agents.protocol.ids import BlockRef, HmId

LEVELS = 2
MOST_EMBEDS = 32
MOST_CHARACTERS = 60_000
"""For all that one text embeds."""
FRESH_SECONDS = 60
"""An older copy is still used, while a new one is fetched."""
STALE_SECONDS = 600
"""An older copy is used only if a new one is slow to come."""


@dataclass(frozen=True)
class Copy:
    title: str = ""
    text: str | None = None
    """None if the document could not be read."""
    problem: str = "The site has not answered yet."
    read_at: float = 0


class Embeds:
    def __init__(self, site: Site, clock: Callable[[], float] = time.monotonic) -> None:
        self._site, self._clock = site, clock
        self._copies = LRUCache[str, Copy](8 << 20, lambda copy: len(copy.text or "") + 1000)
        self._fetching: dict[str, tuple[asyncio.Task[None], float]] = {}

    async def inline(
        self, markdown: str, *, seconds: float, frame: Callable[[str, str], str] = lambda _, text: text
    ) -> str:
        """Waits at most `seconds` for the site. `frame(link, text)` wraps each outermost document."""
        if not (links := embedded_links(markdown)):
            return markdown
        deadline = time.monotonic() + seconds
        copies: dict[str, Copy] = {}
        for _ in range(LEVELS):
            wanted = [link for link in dict.fromkeys(links) if link not in copies][
                : MOST_EMBEDS - len(copies)
            ]
            await self._refresh(wanted, seconds, deadline)
            copies |= {link: self._copy_of(link) for link in wanted}
            links = [inner for link in wanted for inner in embedded_links(copies[link].text or "")]
        room = MOST_CHARACTERS

        def text_of(link: str, outer: tuple[str, ...] = ()) -> str:
            nonlocal room
            if link in outer or len(outer) == LEVELS or link not in copies or room <= 0:
                return f"[Embedded here, and not shown: {link}]"
            if (whole := copies[link].text) is None:
                return BUILT_IN_GUIDE if link == GUIDE else f"[Embedded here, and could not be read: {link}]"
            text = whole if len(whole) <= room else f"{whole[:room]}\n\n[Cut short. The rest is at {link}]"
            room -= len(whole)
            text = replace_embeds(text, lambda inner: text_of(inner, (*outer, link)))
            return text if outer else frame(link, text)

        return replace_embeds(markdown, text_of)

    async def read(self, link: str, *, seconds: float) -> Copy:
        await self._refresh([link], seconds, time.monotonic() + seconds)
        return self._copy_of(link)

    def _copy_of(self, link: str) -> Copy:
        return self._copies.get(link) or Copy()

    async def aclose(self) -> None:
        tasks = [task for task, _ in self._fetching.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _refresh(self, links: Iterable[str], seconds: float, deadline: float) -> None:
        """A site that failed last time is asked again, but not waited for. Nor is one that is late."""
        awaited = []
        for link in links:
            copy = self._copies.get(link)
            age = self._clock() - copy.read_at if copy else None
            if link not in self._fetching and (age is None or age > FRESH_SECONDS):
                # The request outlives its caller, whose context may be that of a workflow.
                task = asyncio.create_task(self._fetch(link), context=contextvars.Context())
                self._fetching[link] = task, time.monotonic()
            if age is None or (age > STALE_SECONDS and copy and not copy.problem):
                awaited.append(self._fetching[link])
        if awaited:
            until = min(deadline, max(started for _, started in awaited) + seconds)
            await asyncio.wait([task for task, _ in awaited], timeout=max(until - time.monotonic(), 0))

    async def _fetch(self, link: str) -> None:
        try:
            copy = await self._copy_from_site(HmId.parse(link))
        except SeedAgentsError as problem:
            # The last copy outlasts an outage, but not the document's deletion.
            is_outage = isinstance(problem, Unreachable) or (
                isinstance(problem, Refusal) and problem.status == 502
            )
            copy = replace(self._copy_of(link) if is_outage else Copy(), problem=str(problem))
        finally:
            del self._fetching[link]
        self._copies[link] = replace(copy, read_at=self._clock())

    async def _copy_from_site(self, address: HmId) -> Copy:
        found = await self._site.follow(address)
        nodes = _part(found.content, address.block) if address.block else found.content
        text = (await asyncio.to_thread(to_markdown, nodes))[: MOST_CHARACTERS + 1]
        return Copy(found.name[:200] if isinstance(found, Document) else "Comment", text, "")


def _part(content: list[BlockNode], wanted: BlockRef) -> list[BlockNode]:
    node = next((each for each in walk(content) if each.block.id == wanted.id), None)
    if node is None:
        raise Refusal("That block is no longer in the document.", 404)
    if wanted.span:
        quoted = {"text": node.block.text[slice(*wanted.span)], "annotations": []}
        return [BlockNode(block=node.block.model_copy(update=quoted))]
    # A table and a list's holder have nothing to show but their children.
    return [node if wanted.with_children or not node.block.text else BlockNode(block=node.block)]
