"""One chat in the panel."""

import reflex as rx

from seed_agents.screens.panel.frame import plain_header
from seed_agents.screens.session import session_screen
from seed_agents.screens.session_header import chat_menu, titled_header
from seed_agents.state import routes
from seed_agents.state.identity import Identity
from seed_agents.state.session import SessionState
from seed_agents_ui.browser import USES_LOCATION
from seed_agents_ui.buttons import icon_link
from seed_agents_ui.panel import close_panel

_ON_THE_SITE = rx.Var(
    f'(sa_location.pathname.replace("{routes.PANEL}", "{routes.INDEX}") + sa_location.search)',
    _var_data=USES_LOCATION,
).to(str)


def panel_chat_screen() -> rx.Component:
    open_on_site = icon_link(
        "square-arrow-out-up-right", "Open", href=_ON_THE_SITE, target="_blank", title="Open as a full page"
    )
    header = titled_header(
        rx.el.bdi(SessionState.heading.agent_name, class_name="sa-panel-agent"),
        # A guest's account does not exist outside this frame.
        rx.cond(~Identity.is_guest, rx.fragment(open_on_site, chat_menu(_ON_THE_SITE))),
        close_panel(),
        back_href=routes.INDEX,
        back_label="Back to chats",
    )
    return session_screen(header=header, plain_header=plain_header(), with_wrench=False)
