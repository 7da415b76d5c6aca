"""The assistant panel: the routes that a page shows in a frame, and the dock that does so in a Reflex app."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import reflex as rx

from seed_agents.accounts import paths
from seed_agents.apps.site import Look
from seed_agents.screens.framed import consent_screen
from seed_agents.screens.panel.chat import panel_chat_screen
from seed_agents.screens.panel.chats import panel_chats_screen
from seed_agents.screens.panel.frame import panel_frame
from seed_agents.screens.panel.search import panel_search_screen
from seed_agents.screens.servers import PAGE_WATCHERS
from seed_agents.screens.session import SESSION_WATCHERS
from seed_agents.state import routes
from seed_agents.state.home import HomeState
from seed_agents.state.identity import Identity
from seed_agents.state.search.page import SearchState
from seed_agents_ui.dock import dock
from seed_agents_ui.panel import panel_head
from seed_agents_ui.theme import with_typeface


def _add_page(
    app: rx.App, look: Look, route: str, screen: Callable[[], rx.Component], *watchers: Any
) -> None:
    on_load = [*PAGE_WATCHERS, *watchers]
    app.add_page(lambda: look(panel_frame(screen())), route=route, title="Assistant", on_load=on_load)


def add_pages(app: rx.App, look: Look = with_typeface) -> None:
    app.head_components.append(panel_head(routes.PANEL))
    _add_page(app, look, routes.PANEL, panel_chats_screen, HomeState.watch)
    _add_page(app, look, routes.PANEL_SEARCH, panel_search_screen, SearchState.load)
    _add_page(app, look, routes.PANEL_SESSION, panel_chat_screen, *SESSION_WATCHERS)
    app.add_page(
        wraps(consent_screen)(lambda: look(consent_screen())),
        route=paths.CONSENT,
        title="Sign in · Seed Agents",
        on_load=Identity.load,
    )


def add_dock(app: rx.App, url: str = routes.PANEL) -> None:
    """Any `dock_toggle` then opens the panel beside the page. `url` may add an `agent` or a `space`."""
    # A low number puts it inside the theme.
    app.app_wraps[4, "SeedAgentsDock"] = lambda _: dock(url=url, popup=paths.CONSENT)
