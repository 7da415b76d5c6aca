"""The small things in a chat's header that open to say, or change, how it runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import reflex as rx

from seed_agents_ui import forms
from seed_agents_ui.browser import StyledDiv
from seed_agents_ui.commands import command
from seed_agents_ui.forms import Choice
from seed_agents_ui.trigger_card import TriggerView, trigger_card


@dataclass(frozen=True)
class Setting:
    value: str = ""
    options: Sequence[Choice] = ()
    hint: str = ""
    locked: bool = False
    """`hint` says why."""


@dataclass(frozen=True)
class Badge:
    text: str = ""
    overridden: bool = False
    """This chat differs from its agent."""


class _Styled(StyledDiv):
    _stylesheet = "session_badges.css"


def _popover(
    icon: str, name: str, badge: Any, *content: rx.Component, command_name: str = "", **props: Any
) -> rx.Component:
    described = f"{name}: {badge.text}"
    button = rx.el.button(
        rx.icon(icon, size=14),
        rx.el.span(badge.text),
        type="button",
        aria_label=described,
        title=described,
        data_overridden=badge.overridden,
        class_name="sa-badge",
        **command(command_name, "This chat", "change switch") if command_name else {},
    )
    return rx.popover.root(
        rx.popover.trigger(button),
        rx.popover.content(
            _Styled.create(*content, class_name="sa-badge-panel"),
            align="end",
            size="1",
            width="320px",
            max_width="calc(100vw - 20px)",
            aria_label=name,
        ),
        **props,
    )


def setting_field(label: str, setting: rx.Var[Setting] | Setting, on_change: Any) -> rx.Component:
    """Absent while it has no options."""
    shown: Any = rx.Var.create(setting).to(Setting)
    control = forms.select(
        forms.options(shown.options),
        value=shown.value,
        on_change=on_change,
        disabled=shown.locked,
        aria_label=label,
    )
    return rx.cond(shown.options.length() > 0, forms.field(label, control, shown.hint))


def setting_badge(
    icon: str, name: str, badge: rx.Var[Badge] | Badge, *fields: rx.Component, **props: Any
) -> rx.Component:
    """Shows only its icon where the header is narrow.

    Takes a popover's `on_open_change`, and a `command_name` for the palette.
    """
    shown: Any = rx.Var.create(badge).to(Badge)
    return rx.cond(shown.text, _popover(icon, name, shown, *fields, **props))


def trigger_badge(trigger: rx.Var[TriggerView] | TriggerView) -> rx.Component:
    shown: Any = rx.Var.create(trigger).to(TriggerView)
    return rx.cond(shown.name, _popover("zap", "Trigger", Badge(shown.name), trigger_card(shown)))
