"""Managing servers: the Settings page, the servers menu, and the offer to add a link's server."""

from typing import Any

import reflex as rx

from seed_agents.screens import notices
from seed_agents.screens.channels import gateway_section
from seed_agents.screens.seed_node import seed_node_section
from seed_agents.screens.settings_header import settings_header
from seed_agents.screens.sign_in_list import sign_ins_section
from seed_agents.screens.spaces import this_site
from seed_agents.state import routes
from seed_agents.state.identity import Identity
from seed_agents.state.providers import ProvidersState
from seed_agents.state.servers import ServersState
from seed_agents.state.sidebar import SidebarState
from seed_agents.state.signing.accounts import AccountsState
from seed_agents.state.spaces.page import SpaceState
from seed_agents_ui import forms
from seed_agents_ui.servers import server_form, server_heading, server_list, trust_warning
from seed_agents_ui.shell import empty_state, item_placeholder, page_body, section

PAGE_WATCHERS = (Identity.load, ServersState.watch, SpaceState.watch)
"""What every page's `on_load` begins with."""


def settings_screen() -> rx.Component:
    listed = server_list(
        SidebarState.servers, on_default=ServersState.make_default, on_remove=ServersState.remove
    )
    none = rx.cond(SidebarState.status == "none", rx.text("You have no servers yet."), item_placeholder())
    return rx.fragment(
        settings_header(routes.SETTINGS),
        page_body(
            section(
                "Agent Servers",
                "Where your agents live. You see the chats of all of them; new agents go to the default.",
                rx.cond(SidebarState.servers, listed, none),
                forms.afresh(
                    ServersState.added, server_form(on_add=ServersState.add, busy=ServersState.checking)
                ),
                _outcome(),
                trust_warning(),
            ),
            gateway_section(),
            seed_node_section(),
            sign_ins_section(),
        ),
    )


def servers_menu() -> rx.Component:
    def entries(server: Any) -> rx.Component:
        return rx.fragment(
            server_heading(server),
            rx.menu.item(
                "Open Server", on_select=rx.redirect(server.href), aria_label=f"Open Server {server.label}"
            ),
            rx.menu.item(
                "Providers",
                on_select=ProvidersState.open(server.url),
                aria_label=f"Providers on {server.label}",
            ),
            rx.menu.item(
                "Accounts", on_select=AccountsState.open(server.url), aria_label=f"Accounts on {server.label}"
            ),
            rx.menu.separator(),
        )

    return rx.menu.root(
        rx.menu.trigger(forms.quiet_button(rx.icon("server", size=14), "Servers", size="1")),
        rx.menu.content(
            rx.foreach(SidebarState.servers, entries),
            rx.menu.item("Manage Agent Servers", on_select=rx.redirect(routes.SETTINGS)),
            align="end",
            variant="soft",
            min_width="240px",
            max_width="min(340px, 90vw)",
        ),
        modal=False,
    )


def unless_server_is_unlisted(content: rx.Component, *, header: rx.Component) -> rx.Component:
    """The page's `on_load` includes `ServersState.watch`."""
    offer = empty_state(
        "server",
        "This link is to a server that is not one of yours",
        rx.fragment(
            "It leads to ",
            rx.text.strong(ServersState.unlisted, color="var(--gray-12)"),
            ". Whoever runs that address runs the server. Nothing is sent there unless you add it.",
        ),
        trust_warning(),
        _outcome(),
        rx.flex(
            notices.chats_link(),
            rx.button("Add this server", on_click=ServersState.add_linked, loading=ServersState.checking),
            align="center",
            gap="var(--space-4)",
            margin_top="var(--space-2)",
        ),
    )
    question = rx.cond(SpaceState.space.asks_for == ServersState.unlisted, this_site(), offer)
    return rx.cond(ServersState.unlisted, rx.fragment(header, page_body(question)), content)


def _outcome() -> rx.Component:
    anyway = rx.flex(
        rx.text(f"If {ServersState.down} is right, it will be used once it answers.", color_scheme="gray"),
        forms.quiet_button("Add it anyway", on_click=ServersState.add_anyway),
        align="center",
        justify="between",
        gap="var(--space-3)",
        overflow_wrap="anywhere",
        text_align="start",
    )
    return rx.fragment(forms.problem_note(ServersState.problem), rx.cond(ServersState.down, anyway))
