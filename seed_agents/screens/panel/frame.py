"""What is around each of the panel's pages."""

import reflex as rx

from seed_agents.screens.dialogs import dialogs
from seed_agents.screens.framed import panel_gate
from seed_agents.screens.palette import panel_palette
from seed_agents.screens.servers import unless_server_is_unlisted
from seed_agents.screens.sign_in import with_names_from_page_server
from seed_agents.state import routes
from seed_agents_ui.access import unseen_title
from seed_agents_ui.buttons import icon_link
from seed_agents_ui.panel import close_panel, panel
from seed_agents_ui.shell import page_header


def panel_frame(content: rx.Component) -> rx.Component:
    page = unless_server_is_unlisted(with_names_from_page_server(content), header=plain_header())
    return panel(panel_gate(rx.fragment(page, dialogs(), panel_palette())), site=routes.INDEX)


def plain_header(title: rx.Component | None = None) -> rx.Component:
    """For a page that is neither the list nor an open chat."""
    back = icon_link("chevron-left", "Back to chats", href=routes.INDEX)
    return page_header(back, title or unseen_title("Assistant"), rx.spacer(), close_panel())
