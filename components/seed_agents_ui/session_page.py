"""The layout of a chat: one header line, the transcript, and the composer below it."""

from typing import Any

import reflex as rx

from seed_agents_ui.access import unseen_title
from seed_agents_ui.browser import StyledElement
from seed_agents_ui.commands import command
from seed_agents_ui.inline_field import inline_field
from seed_agents_ui.shell import page_header


class _Page(StyledElement):
    _stylesheet = "session_page.css"
    _base_class = "sa-session"


def session_page(header: rx.Component, body: rx.Component, *foot: rx.Component, **props: Any) -> rx.Component:
    """Fills a flex column."""
    return _Page.create(header, body, rx.el.div(*foot, class_name="sa-session-foot"), **props)


def session_header(
    *actions: rx.Component,
    agent_name: Any,
    agent_href: Any,
    title: Any,
    on_rename: Any,
    read_only: Any = False,
    parent_href: Any = "",
    back_label: str = "",
    **props: Any,
) -> rx.Component:
    parent = rx.el.a(
        rx.icon("corner-left-up", size=16),
        rx.el.span("Parent chat"),
        href=parent_href,
        aria_label="Up to the parent chat",
        title="Up to the parent chat",
        class_name="sa-session-agent",
    )
    return page_header(
        unseen_title(f"Chat with {agent_name}"),
        rx.el.a(
            rx.icon("chevron-left", size=16),
            rx.el.span(back_label or agent_name),
            href=agent_href,
            aria_label=back_label or f"Back to chats with {agent_name}",
            class_name="sa-session-agent",
        ),
        _divider(),
        rx.cond(parent_href, rx.fragment(parent, _divider())),
        inline_field(
            title,
            label="Chat title",
            placeholder="New chat",
            on_commit=on_rename,
            read_only=read_only,
            class_name="sa-session-title",
            **command("Rename chat", "This chat", "title"),
        ),
        *actions,
        **props,
    )


def _divider() -> rx.Component:
    return rx.el.span("/", class_name="sa-session-divider", aria_hidden="true")


def waiting_banner(text: Any) -> rx.Component:
    return rx.el.div(rx.spinner(size="1"), text, role="status", class_name="sa-session-banner")


def loading(label: str) -> rx.Component:
    return rx.el.div(rx.spinner(size="3"), role="status", aria_label=label, class_name="sa-session-loading")
