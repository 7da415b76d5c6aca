"""A page's furniture: the sidebar beside it, its header line, and what it shows in place of content."""

from typing import Any

import reflex as rx

from seed_agents_ui.browser import Styled, module


class _Part(Styled):
    library = module("shell.tsx")
    _stylesheet = "shell.css"


class _Shell(_Part):
    tag = "Shell"


class _SidebarToggle(_Part):
    tag = "SidebarToggle"


def shell(sidebar: rx.Component, content: rx.Component, **props: Any) -> rx.Component:
    """On a narrow screen the sidebar is a drawer, which the button in `page_header` opens."""
    return _Shell.create(
        rx.el.nav(sidebar, class_name="sa-sidebar", aria_label="Agents and chats"),
        rx.el.main(content, class_name="sa-main"),
        **props,
    )


def page_header(*children: Any, **props: Any) -> rx.Component:
    toggle = _SidebarToggle.create(rx.icon("panel-left", size=16))
    return rx.el.header(toggle, *children, class_name="sa-page-header", **props)


def empty_state(icon: str, title: Any, text: Any, *actions: rx.Component, **props: Any) -> rx.Component:
    return rx.el.div(
        rx.el.span(rx.icon(icon, size=20), class_name="sa-empty-icon"),
        rx.el.h2(title),
        rx.el.p(text),
        *actions,
        class_name="sa-empty",
        **props,
    )
