"""How a page follows the chosen project."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass
from typing import Literal

import reflex as rx

from seed_agents.state.carrying import awaited
from seed_agents.state.directory.feed import ServerFeed
from seed_agents.state.directory.live import follow, server_feeds
from seed_agents.state.handlers import publish
from seed_agents.state.hub import Hub
from seed_agents.state.projects.choice import stored_choice
from seed_agents.state.projects.feeds import ProjectFeed, RosterFeed
from seed_agents.state.projects.places import chosen_among
from seed_agents.state.projects.plain import PlainFeed
from seed_agents_ui.projects import ProjectView

Stage = Literal["loading", "no_server", "unreachable", "ready"]

_feeds = Hub[RosterFeed]()


@dataclass(frozen=True)
class Chosen:
    place: ProjectView
    server: ServerFeed | None = None
    feed: RosterFeed | None = None
    """None until it has loaded."""
    problem: str = ""


@awaited("stage", until=lambda state: state.stage in ("ready", "no_server"))
class RosterState(rx.State):
    stage: rx.Field[Stage] = rx.field("loading")
    problem: rx.Field[str] = rx.field("")

    @rx.event(background=True)
    async def watch(self) -> None:
        async def show(chosen: Chosen) -> None:
            waiting = "unreachable" if chosen.problem else "loading"
            stage = "ready" if chosen.feed else waiting if chosen.server else "no_server"
            await publish(self, stage=stage, problem=chosen.problem)

        await follow_roster(self, show)


async def follow_roster(state: rx.State, show: Callable[[Chosen], Awaitable[None]]) -> None:
    """The body of an `on_load` handler. Calls `show` now and after each change."""
    key = await stored_choice(state)
    with ExitStack() as joined:

        async def rejoin(feeds: list[ServerFeed]) -> None:
            # A feed lingers, so this finds the same one unless the project has come or gone.
            joined.close()
            await show(joined.enter_context(_joined(feeds, key)))

        await follow(state, rejoin)


@asynccontextmanager
async def open_roster(state: rx.State) -> AsyncGenerator[Chosen]:
    key = await stored_choice(state)
    async with server_feeds(state) as feeds:
        with _joined(feeds, key) as chosen:
            yield chosen


@contextmanager
def _joined(feeds: list[ServerFeed], key: str) -> Iterator[Chosen]:
    place = chosen_among(feeds, key)
    server = next((feed for feed in feeds if feed.server.url == place.server_url), None)
    if server is None or not server.loaded:
        yield Chosen(place, server, problem=server.problem if server else "")
        return
    with _feeds.join(
        (server, place.id), lambda: ProjectFeed(server, place.id) if place.has_projects else PlainFeed(server)
    ) as feed:
        yield Chosen(place, server, feed if feed.loaded else None, feed.problem or server.problem)
