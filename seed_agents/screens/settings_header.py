"""The header that the Settings pages share."""

import reflex as rx

from seed_agents.state import routes
from seed_agents_ui.shell import page_header, page_title, tab_bar

_TABS = {routes.SETTINGS: "Servers", routes.MODELS: "Models", routes.PROJECT: "Project"}


def settings_header(route: str, *beside: rx.Component) -> rx.Component:
    return rx.fragment(
        page_header(page_title("Settings", flex="none"), *beside, border_bottom="0"),
        tab_bar({href: (label, href) for href, label in _TABS.items()}, current=route),
    )
