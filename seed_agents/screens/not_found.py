"""What an address that leads nowhere shows."""

import reflex as rx

from seed_agents.screens import notices
from seed_agents_ui.shell import empty_state, page_header


def not_found_screen() -> rx.Component:
    home = notices.chats_link()
    return rx.fragment(
        page_header(), empty_state("compass", "Page not found", "Check the address for a typo.", home)
    )
