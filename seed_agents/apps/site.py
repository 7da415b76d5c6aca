"""The full-page site: routes, and a frame around each screen."""

from collections.abc import Callable
from typing import Any

import reflex as rx

from seed_agents.screens.agent.page import AGENT_WATCHERS, agent_screen, agent_title_or
from seed_agents.screens.frame import frame
from seed_agents.screens.home import index_screen, server_screen
from seed_agents.screens.not_found import not_found_screen
from seed_agents.screens.servers import settings_screen
from seed_agents.screens.session import chat_title_or, session_screen
from seed_agents.state import routes
from seed_agents.state.composing import ComposingState
from seed_agents.state.home import HomeState
from seed_agents.state.identity import Identity
from seed_agents.state.invites import InvitesState
from seed_agents.state.runs.page import RunsState
from seed_agents.state.seed_node import SeedNodeState
from seed_agents.state.servers import ServersState
from seed_agents.state.session import SessionState
from seed_agents.state.sidebar import SidebarState
from seed_agents.state.spaces.page import SpaceState
from seed_agents.web.edge import edge
from seed_agents_ui.shell import reconnecting_notice
from seed_agents_ui.theme import site_head, with_typeface

app = rx.App(api_transformer=edge, head_components=site_head())
# Reflex's own notice is a toast about websockets, which covers a dialog's buttons.
app.app_wraps[5, "Overlay"] = lambda _: rx.fragment(reconnecting_notice())


def _add_page(
    route: str, screen: Callable[[], rx.Component], *watchers: Any, title: Any = "Seed Agents"
) -> None:
    # Watchers go in on_load, which Reflex cancels when the page is left and reruns on reconnection.
    on_load = [Identity.load, ServersState.watch, SpaceState.watch, *watchers, SidebarState.watch]
    app.add_page(lambda: with_typeface(frame(screen())), route=route, title=title, on_load=on_load)


_add_page(routes.INDEX, index_screen, HomeState.watch, InvitesState.watch)
_add_page(routes.SERVER, server_screen, HomeState.watch)
_add_page(routes.SETTINGS, settings_screen, SeedNodeState.load, title="Settings · Seed Agents")
_add_page(routes.AGENT, agent_screen, *AGENT_WATCHERS, title=agent_title_or("Seed Agents"))
_add_page(
    routes.SESSION,
    session_screen,
    SessionState.watch,
    ComposingState.watch,
    RunsState.watch,
    title=chat_title_or("Seed Agents"),
)
_add_page("404", not_found_screen)
