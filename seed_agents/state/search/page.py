"""The search page. Its query is the `q` of its address."""

from dataclasses import replace

import reflex as rx

from seed_agents.state.carrying import carries
from seed_agents.state.handlers import PROBLEMS, assign, explain, publish, route_query
from seed_agents.state.search.finding import PAGE_SIZE, Cursors, Found, search
from seed_agents_ui.search import HitView

MOST_SHOWN = 200


@carries("query", "hits")
class SearchState(rx.State):
    query: rx.Field[str] = rx.field("")
    """That of the hits."""
    hits: rx.Field[list[HitView]] = rx.field(default_factory=list)
    notes: rx.Field[list[str]] = rx.field(default_factory=list)
    stops: rx.Field[list[str]] = rx.field(default_factory=list)
    has_more: rx.Field[bool] = rx.field(False)
    refused: rx.Field[bool] = rx.field(False)
    loading_more: rx.Field[bool] = rx.field(False)
    _rest: Cursors = {}

    @rx.event(background=True)
    async def load(self) -> None:
        query = self._asked()
        # Back from a hit, the list is as long as it was.
        found = await self._search(query, max(PAGE_SIZE, len(self.hits) if query == self.query else 0))
        async with self:
            if query == self._asked():
                self._show(query, [], found)

    @rx.event(background=True)
    async def more(self) -> None:
        async with self:
            query, rest, hits, notes = (self.get_value(name) for name in ("query", "_rest", "hits", "notes"))
            if self.loading_more or not self.has_more:
                return
            self.loading_more = True
        try:
            found = await self._search(query, PAGE_SIZE, rest)
            found.notes = list(dict.fromkeys([*notes, *found.notes]))
            async with self:
                if (query, hits) == (self.query, self.get_value("hits")):
                    self._show(query, hits, found)
        finally:
            await publish(self, loading_more=False)

    def _asked(self) -> str:
        return route_query(self, "q").strip()

    async def _search(self, query: str, limit: int, rest: Cursors | None = None) -> Found:
        try:
            return await search(self, query, limit, rest=rest)
        except PROBLEMS as error:
            return Found(notes=[explain(error)], refused=True)

    def _show(self, query: str, earlier: list[HitView], found: Found) -> None:
        # A server that stopped short may now have found some that are newer than another's.
        hits, notes = sorted([*earlier, *found.hits], key=lambda hit: -hit.at), found.notes
        if is_full := found.has_more and len(hits) >= MOST_SHOWN:
            notes = [*notes, f"These are the newest {len(hits)} results. Add a word to reach older ones."]
        has_more = found.has_more and not is_full
        assign(
            self,
            query=query,
            hits=_with_repeats_marked(hits),
            notes=notes,
            stops=found.stops,
            has_more=has_more,
        )
        assign(self, refused=found.refused)
        self._rest = found.rest


def _with_repeats_marked(hits: list[HitView]) -> list[HitView]:
    """A title is made from the first message, so most chats would be listed once more for it."""
    chats = {hit.href.partition("#")[0] for hit in hits if not hit.is_title}
    return [replace(hit, is_repeat=hit.is_title and hit.href in chats) for hit in hits]
