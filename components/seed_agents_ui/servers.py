"""Agents servers: their health, and the list in which people manage them."""

from dataclasses import dataclass
from typing import Any, Literal

import reflex as rx

from seed_agents_ui import forms
from seed_agents_ui.browser import StyledDiv
from seed_agents_ui.shell import item, item_list

TRUST_WARNING = (
    "Add only a server whose operator you trust. It sees the chats and keys that you give it, and it can "
    "reuse what is signed for it to act as you on your other servers."
)


@dataclass
class ServerView:
    url: str = ""
    label: str = ""
    status: Literal["checking", "online", "unreachable"] = "checking"
    href: str = ""
    detail: str = ""
    """Its version and the like, or why it is unreachable."""
    is_embedded: bool = False
    is_default: bool = False
    is_removable: bool = False
    is_saved: bool = True
    admits: bool = True
    """Whether this account may have agents of its own there."""


class _Styled(StyledDiv):
    _stylesheet = "servers.css"


def server_health(server: Any) -> rx.Component:
    """The embedded server is part of the app, so only its failure is news."""
    color: Any = rx.match(server.status, ("online", "green"), ("unreachable", "red"), "gray")
    badge = rx.badge(server.status.to(str).title(), color_scheme=color)
    return rx.cond(~server.is_embedded | (server.status == "unreachable"), badge)


def server_notice(text: Any) -> rx.Component:
    """Says that a server is missing from a page that works without it."""
    notice = _Styled.create(
        rx.icon("cloud-off", size=14), rx.el.span(text), role="status", class_name="sa-server-notice"
    )
    return rx.cond(text, notice)


def server_heading(server: Any) -> rx.Component:
    """Heads one server's entries in a menu."""
    return _Styled.create(rx.el.span(server.label), server_health(server), class_name="sa-server-heading")


def trust_warning() -> rx.Component:
    return rx.callout(TRUST_WARNING, icon="shield-alert", color_scheme="amber", size="1", text_align="start")


def server_list(servers: Any, *, on_default: Any, on_remove: Any) -> rx.Component:
    """Both handlers receive a server's URL."""

    def row(server: Any) -> rx.Component:
        default = rx.cond(
            server.is_default,
            rx.badge("Default", title="New agents are created here"),
            forms.quiet_button("Make default", size="1", on_click=on_default(server.url)),
        )
        remove = forms.confirm_button(
            "x",
            "Remove",
            server.label,
            "Its agents and chats leave your lists, but stay on the server. Add it again to get them back.",
            on_remove(server.url),
        )
        controls = _Styled.create(
            server_health(server),
            rx.cond((servers.length() > 1) & server.is_saved, default),
            rx.cond(server.is_removable, remove),
            class_name="sa-server-controls",
        )
        name = rx.link(server.label, href=server.href, color="inherit")
        return item(rx.icon("server", size=16), name, server.detail, controls, key=server.url)

    return item_list(rx.foreach(servers, row))


def server_form(*, on_add: Any, busy: Any = False) -> rx.Component:
    """`on_add` receives the form's `address`."""
    address = forms.text_input(
        "address", placeholder="agents.example.org", required=True, input_mode="url", auto_capitalize="none"
    )
    return rx.el.form(
        forms.field("Server address", address),
        rx.button("Add server", type="submit", loading=busy),
        on_submit=on_add,
        auto_complete="off",
        class_name="sa-server-form",
    )
