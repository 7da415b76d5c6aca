"""The app that `seed-agents` serves: the site, with the panel beside it."""

import reflex as rx

from seed_agents.apps import panel, site
from seed_agents.screens.not_found import not_found_screen
from seed_agents.web.edge import edge
from seed_agents.web.handler_guard import HandlerGuard
from seed_agents.web.reconnection import Reconnection
from seed_agents.web.sockets import SocketLimits
from seed_agents.web.tabs import manage_tabs
from seed_agents_ui.shell import reconnecting_notice
from seed_agents_ui.theme import site_head

app = rx.App(api_transformer=[SocketLimits, edge], head_components=site_head())
app.add_middleware(Reconnection(app))
app.add_middleware(HandlerGuard())
manage_tabs(app)
# Reflex's own notice is a toast about websockets, which covers a dialog's buttons.
app.app_wraps[5, "Overlay"] = lambda _: rx.fragment(reconnecting_notice())

site.add_pages(app)
site.add_page(app, "404", not_found_screen, title="Page not found · Seed Agents")
panel.add_pages(app)
panel.add_dock(app)
