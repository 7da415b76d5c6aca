"""Lists of chats."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import reflex as rx

from seed_agents_ui.agents.avatar import agent_avatar
from seed_agents_ui.browser import Styled, StyledSpan, module


@dataclass
class SessionView:
    id: str
    title: str
    description: str
    status: str
    """`streaming` and `error` show a dot, and `waiting` says that a person is needed."""
    updated_at: int
    """Unix milliseconds."""
    agent_name: str
    agent_color: str
    agent_href: str
    href: str
    depth: int = 0
    child_count: int = 0
    children_status: str = ""
    """The most urgent status beneath it."""
    expanded: bool = False
    replied_at: int = 0


class _RelativeTime(Styled):
    _stylesheet = "sessions.css"
    library = module("relative_time.tsx")
    tag = "RelativeTime"

    at: rx.Var[int]


class _Styled(StyledSpan):
    _stylesheet = "sessions.css"


def relative_time(milliseconds: Any) -> rx.Component:
    return _RelativeTime.create(at=milliseconds)


def status_dot(status: Any) -> rx.Component:
    def dot(label: str) -> rx.Component:
        return _Styled.create(
            role="img",
            aria_label=label,
            title=label,
            class_name="sa-status-dot",
            custom_attrs={"data-status": status},
        )

    waiting = _Styled.create("Needs you", title="A run is waiting for you", class_name="sa-needs-you")
    marks = [("streaming", dot("Working")), ("error", dot("Failed")), ("waiting", waiting)]
    return rx.fragment(rx.match(status, *marks, rx.fragment()))


def session_list(
    sessions: rx.Var[Sequence[SessionView]], *, show_agent: bool = True, on_toggle: Any = None, **props: Any
) -> rx.Component:
    """With `on_toggle`, which receives a session's id, parents get a button that shows their children."""

    def disclosure(session: Any) -> rx.Component:
        button = rx.el.button(
            status_dot(session.children_status),
            session.child_count,
            rx.icon("chevron-right", size=14),
            type="button",
            aria_label=f"Sub-sessions of {session.title}",
            aria_expanded=session.expanded,
            on_click=on_toggle(session.id),
        )
        return rx.cond(session.child_count > 0, button)

    def row(session: Any) -> rx.Component:
        chip = agent_chip(session.agent_name, session.agent_color)
        link = rx.link(
            rx.el.span(
                rx.el.strong(rx.el.bdi(session.title)),
                rx.el.bdi(session.description),
                class_name="sa-session-text",
            ),
            status_dot(session.status),
            rx.cond(session.agent_name, chip) if show_agent else rx.fragment(),
            relative_time(session.updated_at),
            href=session.href,
            underline="none",
            custom_attrs={"prefetch": "intent"},
        )
        toggle = [disclosure(session)] if on_toggle else []
        return rx.el.li(link, *toggle, key=session.href, style={"--sa-depth": session.depth})

    return rx.el.ul(rx.foreach(sessions, row), class_name="sa-session-list", **props)


def agent_chip(name: Any, color: Any) -> rx.Component:
    return rx.el.span(agent_avatar(name, color, 16), rx.el.span(name, dir="auto"), class_name="sa-agent-chip")
