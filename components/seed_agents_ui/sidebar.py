"""The parts of a sidebar."""

from typing import Any

import reflex as rx

from seed_agents_ui.browser import StyledDiv


class _Styled(StyledDiv):
    _stylesheet = "sidebar.css"


def sidebar(head: list[rx.Component], sections: list[rx.Component], foot: list[rx.Component]) -> rx.Component:
    return rx.fragment(
        _Styled.create(*head, class_name="sa-sidebar-part"),
        rx.el.div(*sections, class_name="sa-sidebar-part sa-sidebar-scroll"),
        rx.el.div(*foot, class_name="sa-sidebar-part sa-sidebar-foot"),
    )


def sidebar_section(title: str, *items: rx.Component, action: rx.Component | None = None) -> rx.Component:
    return rx.el.section(rx.el.header(rx.el.h2(title), action or rx.fragment()), *items, aria_label=title)


def sidebar_link(*children: Any, href: Any, current: Any = False, **props: Any) -> rx.Component:
    return rx.link(
        *children,
        href=href,
        underline="none",
        aria_current=rx.cond(current, "page", "false"),
        class_name="sa-sidebar-item",
        # Its page's code loads when the pointer or the focus comes to it.
        custom_attrs={"prefetch": "intent"},
        **props,
    )


def sidebar_button(*children: Any, **props: Any) -> rx.Component:
    return rx.el.button(*children, type="button", class_name="sa-sidebar-item", **props)


def sidebar_label(text: Any) -> rx.Component:
    return rx.el.span(text, dir="auto", class_name="sa-sidebar-label")


def sidebar_aside(text: Any) -> rx.Component:
    return rx.el.span(text, title=text, class_name="sa-sidebar-aside")


def sidebar_note(text: Any) -> rx.Component:
    return rx.el.p(text, class_name="sa-sidebar-note")
