"""The space that is in play in a tab."""

import asyncio
from contextlib import suppress

import reflex as rx
from reflex.event import EventType
from reflex.state import OnLoadInternalState

from seed_agents.accounts import SignIn, shared_sign_ins
from seed_agents.state.directory import views
from seed_agents.state.directory.feed import ServerFeed
from seed_agents.state.directory.live import follow
from seed_agents.state.handlers import publish
from seed_agents.state.identity import SignedOut, current_sign_in, tab_of
from seed_agents.state.spaces.reading import link_in_play, server_of, space_at
from seed_agents_ui.spaces import SpaceView


class SpaceState(rx.State):
    space: rx.Field[SpaceView] = rx.field(default_factory=SpaceView)

    @rx.event(background=True)
    async def watch(self) -> None:
        with suppress(SignedOut):
            sign_in = await current_sign_in(self)
            if link_in_play(sign_in):
                await follow(self, lambda feeds: publish(self, space=_view(sign_in, feeds)))
            else:
                await publish(self, space=SpaceView())

    @rx.event
    async def agree(self, server_url: str) -> EventType[()] | None:
        """`server_url` is the one that the person saw, in case the space has named another since."""
        with suppress(SignedOut):
            if server_url and server_url == self.space.asks_for:
                sign_in = await current_sign_in(self)
                await asyncio.to_thread(shared_sign_ins().visits.agree, sign_in.id, tab_of(self), server_url)
                return OnLoadInternalState.on_load_internal
        return None


def _view(sign_in: SignIn, feeds: list[ServerFeed]) -> SpaceView:
    lookup = space_at(link_in_play(sign_in))
    view = SpaceView(is_in_play=True, is_from_link=bool(sign_in.visit.link))
    if (space := lookup.value) is None:
        view.note = lookup.problem and f"This space cannot be read. {lookup.problem}"
        return view
    view.name, view.account_id = space.name, space.account
    feed = next((each for each in feeds if each.server.is_this_site), None)
    if (address := server_of(space)) is None:
        view.note = "This space names no agents server."
    elif feed is None:
        view.asks_for = address.url
    else:
        view.agents = [views.agent_view(feed.server.url, agent) for agent in feed.published_agents]
        if feed.problem and not view.agents:
            view.note = "Its agents server is not answering."
        elif not view.agents and feed.is_settled:
            view.note = "This space has no public agents."
    return view
