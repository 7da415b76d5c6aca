"""Which session each tab is showing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

import reflex as rx

from seed_agents.client import AgentsClient
from seed_agents.state.connections import connect
from seed_agents.state.identity import tab_of
from seed_agents.state.transcript.viewer import Viewer

ViewerT = TypeVar("ViewerT")


class Tabs(Generic[ViewerT]):
    def __init__(self, client_of: Callable[[ViewerT], AgentsClient]) -> None:
        self._client_of = client_of
        self._viewers: dict[str, ViewerT] = {}

    @contextmanager
    def showing(self, state: rx.State, viewer: ViewerT) -> Iterator[None]:
        token = tab_of(state)
        self._viewers[token] = viewer
        try:
            yield
        finally:
            if self._viewers.get(token) is viewer:
                del self._viewers[token]

    def viewer(self, state: rx.State) -> ViewerT | None:
        return self._viewers.get(tab_of(state))

    async def own_viewer(self, state: rx.State) -> ViewerT | None:
        """This tab's, provided that the sign-in which opened it still holds."""
        viewer = self.viewer(state)
        opened_with = self._client_of(viewer) if viewer else None
        client = await connect(state, opened_with.address.url if opened_with else "")
        return viewer if opened_with is client else None


tabs = Tabs[Viewer](lambda viewer: viewer.feed.client)
