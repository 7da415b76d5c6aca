"""A page's furniture: the sidebar beside it, its header line, and what it shows in place of content."""

from typing import Any

import reflex as rx
from reflex_components_core.core.banner import has_connection_errors

from seed_agents_ui.access import skip_link, unseen_title
from seed_agents_ui.browser import Styled, StyledDiv, module
from seed_agents_ui.commands import command


class _Part(Styled):
    library = module("shell.tsx")
    _stylesheet = "shell.css"


class _Shell(_Part):
    tag = "Shell"


class _SidebarToggle(_Part):
    tag = "SidebarToggle"


class _TabBar(_Part):
    tag = "TabBar"

    current: rx.Var[str]


class _Box(StyledDiv):
    _stylesheet = "shell.css"


@rx.memo
def reconnecting_notice() -> rx.Component:
    """Shows while the page has lost its own web process."""
    text = "Connection lost. Reconnecting…"
    return rx.cond(has_connection_errors, _Box.create(text, role="status", class_name="sa-reconnecting"))


def shell(sidebar: rx.Component, content: rx.Component, **props: Any) -> rx.Component:
    """On a narrow screen the sidebar is a drawer, which the button in `page_header` opens."""
    return _Shell.create(
        skip_link("sa-main"),
        rx.el.nav(sidebar, class_name="sa-sidebar", aria_label="Agents and chats"),
        rx.el.main(content, id="sa-main", class_name="sa-main"),
        **props,
    )


def page_header(*children: Any, **props: Any) -> rx.Component:
    toggle = _SidebarToggle.create(rx.icon("panel-left", size=16))
    content = children or [unseen_title("Seed Agents")]
    return rx.el.header(toggle, *content, class_name="sa-page-header", **props)


def page_title(title: Any, **props: Any) -> rx.Component:
    return rx.el.h1(title, class_name="sa-page-title", **props)


def page_body(*children: Any, **props: Any) -> rx.Component:
    """A centred column that scrolls beneath the header."""
    return rx.el.div(rx.el.div(*children, class_name="sa-page-column", **props), class_name="sa-page-scroll")


def tab_bar(tabs: dict[str, tuple[Any, Any]], *, current: Any, **props: Any) -> rx.Component:
    """Each tab is a label and a link, so that it has an address and Back returns to it."""
    links = (
        rx.link(
            label,
            href=href,
            underline="none",
            aria_current=rx.cond(current == name, "page", "false"),
            **command(f"{label} tab", "This page"),
        )
        for name, (label, href) in tabs.items()
    )
    return _TabBar.create(*links, current=current, class_name="sa-tab-bar", **props)


def section(title: Any, description: Any, *children: Any, action: Any = None, **props: Any) -> rx.Component:
    """A titled part of a page, with perhaps a button beside the title."""
    header = rx.el.header(
        rx.el.div(rx.el.h2(title), rx.el.p(description)), *([] if action is None else [action])
    )
    return rx.el.section(header, *children, aria_label=title, class_name="sa-section", **props)


def item_list(*items: Any, **props: Any) -> rx.Component:
    return _Box.create(*items, class_name="sa-item-list", **props)


def item(lead: Any, title: Any, detail: Any, *controls: Any, **props: Any) -> rx.Component:
    """A row of an `item_list`: an icon or avatar, two lines of text, and its controls."""
    text = rx.el.div(rx.el.strong(title), rx.el.small(detail), class_name="sa-item-text")
    return rx.el.div(lead, text, *controls, class_name="sa-item", **props)


def item_placeholder() -> rx.Component:
    return rx.skeleton(height="58px")


def placeholder() -> rx.Component:
    bars = (rx.skeleton(height=height, width="100%") for height in ("56px", "20px", "20px"))
    return rx.vstack(*bars, aria_label="Loading", role="status", spacing="4")


def empty_state(icon: str, title: Any, text: Any, *actions: rx.Component, **props: Any) -> rx.Component:
    return _Box.create(
        rx.el.span(rx.icon(icon, size=20), class_name="sa-empty-icon"),
        rx.el.h2(title),
        rx.el.p(text),
        *actions,
        class_name="sa-empty",
        **props,
    )
