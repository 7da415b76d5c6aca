"""The two ends of a conversation that moved to a new chat."""

from dataclasses import dataclass
from typing import Any

import reflex as rx

from seed_agents_ui.browser import StyledDiv
from seed_agents_ui.rich_text import markdown


@dataclass(frozen=True)
class ChatLink:
    title: str
    href: str
    reason: str = ""
    """Why the conversation moved."""


@dataclass(frozen=True)
class Handoff:
    predecessor: ChatLink
    summary: str = ""
    """Markdown that is always shown."""
    notes: str = ""
    """Markdown that is shown on request."""


class _Handoff(StyledDiv):
    _stylesheet = "handoff.css"
    _base_class = "sa-handoff"


def handoff_card(handoff: rx.Var[Handoff] | Handoff, **props: Any) -> rx.Component:
    """Opens the new chat."""
    view = rx.Var.create(handoff).to(Handoff)
    notes = rx.el.details(
        rx.el.summary("Handoff notes", rx.icon("chevron-right", size=14)), markdown(view.notes)
    )
    return _Handoff.create(
        _link("corner-down-right", "Continued from", view.predecessor),
        rx.cond(view.summary, markdown(view.summary)),
        rx.cond(view.notes, notes),
        role="group",
        aria_label="Handoff",
        **props,
    )


def successor_note(successor: rx.Var[ChatLink] | ChatLink, **props: Any) -> rx.Component:
    """Says in the old chat where the conversation went."""
    link = _link("arrow-right", "This conversation continues in", rx.Var.create(successor).to(ChatLink))
    return _Handoff.create(link, role="note", **props)


def _link(icon: str, lead: str, chat: Any) -> rx.Component:
    return rx.el.div(
        rx.icon(icon, size=16),
        rx.el.span(lead, " ", rx.cond(chat.href, rx.el.a(chat.title, href=chat.href), chat.title)),
        rx.cond(chat.reason, rx.el.small(chat.reason)),
        class_name="sa-handoff-link",
    )
