"""The full-page site: routes, and a frame around each screen."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any

import reflex as rx

from seed_agents.screens.agent.importing import import_screen
from seed_agents.screens.agent.page import AGENT_WATCHERS, agent_screen, agent_title
from seed_agents.screens.channels import NAMED_AGENTS_WATCHERS, gateway_screen
from seed_agents.screens.frame import frame
from seed_agents.screens.home import index_screen, server_screen, server_title
from seed_agents.screens.roster.models import MODELS_WATCHERS, models_screen
from seed_agents.screens.roster.page import ROSTER_WATCHERS, roster_screen
from seed_agents.screens.roster.project import PROJECT_WATCHERS, project_screen
from seed_agents.screens.search import search_screen
from seed_agents.screens.servers import PAGE_WATCHERS, settings_screen
from seed_agents.screens.session import SESSION_WATCHERS, chat_title_or, session_screen
from seed_agents.state import routes
from seed_agents.state.agent.importing import ImportState
from seed_agents.state.home import HomeState
from seed_agents.state.invites import InvitesState
from seed_agents.state.search.page import SearchState
from seed_agents.state.seed_node import SeedNodeState
from seed_agents.state.sidebar import SidebarState
from seed_agents.state.sign_in_list import SignInListState
from seed_agents_ui.theme import with_typeface
from seed_agents_ui.title_mark import marked

Look = Callable[[rx.Component], rx.Component]
"""What goes around a page to style it."""


def add_page(
    app: rx.App,
    route: str,
    screen: Callable[[], rx.Component],
    *watchers: Any,
    title: Any,
    look: Look = with_typeface,
) -> None:
    # Watchers go in on_load, which Reflex cancels when the page is left and reruns on reconnection.
    on_load = [*PAGE_WATCHERS, *watchers, SidebarState.watch]
    # Reflex compiles a page into a file named for its function's module, so each screen loads only its own.
    page = wraps(screen)(lambda: look(frame(screen())))
    app.add_page(page, route=route, title=marked(title), on_load=on_load)


def add_pages(app: rx.App, look: Look = with_typeface) -> None:
    """All of them but `routes.AGENTS` are under `routes.INDEX`."""
    add = partial(add_page, app, look=look)
    add(routes.INDEX, index_screen, HomeState.watch, InvitesState.watch, title="Chats · Seed Agents")
    add(routes.SERVER, server_screen, HomeState.watch, title=f"{server_title()} · Seed Agents")
    add(
        routes.SETTINGS,
        settings_screen,
        SeedNodeState.load,
        SignInListState.load,
        title="Settings · Seed Agents",
    )
    add(routes.SEARCH, search_screen, SearchState.load, title="Search · Seed Agents")
    add(routes.IMPORT, import_screen, ImportState.load, title="Import an agent · Seed Agents")
    add(routes.GATEWAY, gateway_screen, *NAMED_AGENTS_WATCHERS, title="Gateway · Seed Agents")
    add(routes.MODELS, models_screen, *MODELS_WATCHERS, title="Models · Seed Agents")
    add(routes.PROJECT, project_screen, *PROJECT_WATCHERS, title="Project · Seed Agents")
    add(routes.AGENTS, roster_screen, *ROSTER_WATCHERS, title="Teams and subagents · Seed Agents")
    add(routes.AGENT, agent_screen, *AGENT_WATCHERS, title=f"{agent_title()} · Seed Agents")
    add(routes.SESSION, session_screen, *SESSION_WATCHERS, title=chat_title_or("Chat · Seed Agents"))
