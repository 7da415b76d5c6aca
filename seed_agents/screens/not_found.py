"""What an address that leads nowhere shows."""

import reflex as rx

from seed_agents.state import routes
from seed_agents_ui.shell import empty_state, page_header


def not_found_screen() -> rx.Component:
    home = rx.link("Go to your chats", href=routes.INDEX, size="2")
    return rx.fragment(
        page_header(), empty_state("compass", "Page not found", "Check the address for a slip.", home)
    )
