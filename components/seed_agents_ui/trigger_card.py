"""What started a chat that no person began."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import reflex as rx

from seed_agents_ui.browser import StyledDiv
from seed_agents_ui.parts import Part, fold, link, local_time, parts


@dataclass(frozen=True)
class TriggerView:
    name: str = ""
    source: str = ""
    """The kind of trigger, in words."""
    summary: str = ""
    fired_at: int = 0
    activity_href: str = ""
    activity: Sequence[Part] = ()


class _Card(StyledDiv):
    _stylesheet = "trigger_card.css"
    _base_class = "sa-trigger"


def trigger_card(
    trigger: rx.Var[TriggerView] | TriggerView, *body: rx.Component, action: Any = "", **props: Any
) -> rx.Component:
    shown: Any = rx.Var.create(trigger).to(TriggerView)
    origin = link("Open the activity", rx.icon("arrow-up-right", size=14), href=shown.activity_href)
    data = fold(rx.el.summary("Event data", rx.icon("chevron-right", size=14)), parts(shown.activity))
    return _Card.create(
        rx.el.header(
            rx.icon("zap", size=16),
            rx.el.div(
                rx.el.strong(shown.name),
                rx.el.small(shown.source, rx.cond(shown.fired_at, f" · {local_time(shown.fired_at)}", "")),
            ),
            action,
        ),
        rx.cond(shown.summary, rx.el.p(shown.summary)),
        *body,
        rx.cond(shown.activity_href, origin),
        rx.cond(shown.activity.length() > 0, data),
        **props,
    )
