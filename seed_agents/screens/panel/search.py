"""Search in the panel."""

import reflex as rx

from seed_agents.screens.panel.frame import plain_header
from seed_agents.screens.search import search_body
from seed_agents_ui.shell import page_title


def panel_search_screen() -> rx.Component:
    return rx.fragment(plain_header(page_title("Search")), search_body())
