"""A list of definitions that stays short however many there are."""

import reflex as rx

from seed_agents.protocol.teams import Definition
from seed_agents.state.handlers import assign, publish
from seed_agents.state.projects import views
from seed_agents.state.projects.roster import Chosen, open_roster
from seed_agents_ui.forms import Choice
from seed_agents_ui.teams.views import DefinitionView

PAGE_SIZE = 12
LISTING = ("query", "_rows")
"""For the `carries` of a state that lists."""


class DefinitionListing(rx.State, mixin=True):
    definitions: rx.Field[list[DefinitionView]] = rx.field(default_factory=list)
    models: rx.Field[list[Choice]] = rx.field(default_factory=list)
    total: rx.Field[int] = rx.field(0)
    hidden: rx.Field[int] = rx.field(0)
    query: rx.Field[str] = rx.field("")
    _rows: int = PAGE_SIZE

    @rx.event(background=True)
    async def search(self, query: str) -> None:
        await publish(self, query=query[:200], _rows=PAGE_SIZE)
        await self._refresh()

    @rx.event(background=True)
    async def show_more(self) -> None:
        await publish(self, _rows=self._rows + 2 * PAGE_SIZE)
        await self._refresh()

    async def _refresh(self) -> None:
        async with open_roster(self) as chosen:
            await self._show(chosen)

    async def _show(self, chosen: Chosen) -> None:
        raise NotImplementedError

    def _page_of(self, definitions: list[Definition], first: str = "") -> list[Definition]:
        """Call it while holding the state, so that it sees the latest query."""
        found = sorted(views.matching(definitions, self.query), key=lambda each: each.id != first)
        assign(self, total=len(definitions), hidden=max(len(found) - self._rows, 0))
        return found[: self._rows]
