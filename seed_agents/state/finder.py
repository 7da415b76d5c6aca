"""Finding any agent by name, where a page lists only a few."""

from contextlib import suppress

import reflex as rx

from seed_agents.client import SeedAgentsError
from seed_agents.state import routes
from seed_agents.state.directory import views
from seed_agents.state.directory.live import server_feeds
from seed_agents.state.handlers import publish, route_is, route_server
from seed_agents.state.home import HomeState
from seed_agents_ui.agents.avatar import AgentView

MOST_FOUND = 50


class FinderState(rx.State):
    is_open: rx.Field[bool] = rx.field(False)
    found: rx.Field[list[AgentView]] = rx.field(default_factory=list)
    hidden: rx.Field[int] = rx.field(0)
    _for_chat: bool = False
    _query: str = ""

    @rx.event(background=True)
    async def open(self, for_chat: bool) -> None:
        """With `for_chat`, the one picked gets the new chat. Otherwise its page opens."""
        await publish(self, _for_chat=for_chat, _query="")
        await self._find()
        await publish(self, is_open=True)

    @rx.event
    def close(self) -> None:
        self.is_open = False

    @rx.event(background=True)
    async def search(self, query: str) -> None:
        await publish(self, _query=query[:200])
        await self._find()

    @rx.event
    async def pick(self, href: str) -> rx.event.EventSpec | None:
        if not (agent := next((each for each in self.get_value("found") if each.href == href), None)):
            return None
        self.is_open = False
        if not self._for_chat:
            return rx.redirect(href)
        home = await self.get_state(HomeState)
        if agent not in home.get_value("agents"):
            home.agents = sorted([*home.get_value("agents"), agent], key=views.name_order)
            home.more_agents -= 1
        home.agent = agent
        return None

    async def _find(self) -> None:
        with suppress(SeedAgentsError):
            async with server_feeds(self) as feeds, self:
                is_one_server = route_is(self, routes.SERVER)
                agents = views.agent_views(views.at(route_server(self), feeds) if is_one_server else feeds)
                words = self._query.casefold().split()
                found = [
                    each
                    for each in agents
                    if all(word in each.name.casefold() for word in words)
                    and (each.can_chat or not self._for_chat)
                ]
                self.found, self.hidden = found[:MOST_FOUND], len(found[MOST_FOUND:])
