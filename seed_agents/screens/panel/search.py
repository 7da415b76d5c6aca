"""Search in the panel."""

import reflex as rx

from seed_agents.screens.panel.frame import plain_header
from seed_agents.screens.search import search_body


def panel_search_screen() -> rx.Component:
    return rx.fragment(plain_header(rx.el.h1("Search", class_name="sa-page-title")), search_body())
