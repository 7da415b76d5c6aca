"""Which session each tab is showing."""

from collections.abc import Iterator
from contextlib import contextmanager

import reflex as rx

from seed_agents.state.connections import connect
from seed_agents.state.transcript.viewer import Viewer

viewers: dict[str, Viewer] = {}
"""By the token of the tab."""


@contextmanager
def showing(state: rx.State, viewer: Viewer) -> Iterator[None]:
    token = state.router.session.client_token
    viewers[token] = viewer
    try:
        yield
    finally:
        if viewers.get(token) is viewer:
            del viewers[token]


async def own_viewer(state: rx.State) -> Viewer | None:
    """This tab's, provided that the sign-in which opened it still holds."""
    viewer = viewers.get(state.router.session.client_token)
    client = await connect(state, viewer.feed.client.address.url if viewer else "")
    return viewer if viewer and viewer.feed.client is client else None
