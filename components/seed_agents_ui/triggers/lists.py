"""The list of triggers, and what is shown around the form of one."""

from collections.abc import Callable, Sequence
from typing import Any

import reflex as rx

from seed_agents_ui.browser import StyledDiv
from seed_agents_ui.parts import local_time
from seed_agents_ui.rich_text import code_block
from seed_agents_ui.runs.parts import Box
from seed_agents_ui.runs.waits import wait_row
from seed_agents_ui.shell import item, item_list
from seed_agents_ui.triggers.fields import hint
from seed_agents_ui.triggers.views import FiringView, TriggerRow, WebhookView

_ICONS = {
    "schedule": "calendar-clock",
    "webhook": "webhook",
    "run-completed": "flag",
    "user-mention": "at-sign",
    "document-comment": "message-square",
    "site-update": "globe",
}


class _Triggers(StyledDiv):
    _stylesheet = "triggers.css"
    _base_class = "sa-triggers"


def trigger_switch(trigger: Any, on_switch: Callable[[Any, Any], Any], read_only: Any) -> rx.Component:
    return rx.switch(
        checked=trigger.enabled,
        on_change=lambda enabled: on_switch(trigger.id, enabled),
        disabled=read_only,
        aria_label=f"{trigger.name} is on",
    )


def trigger_list(
    triggers: rx.Var[Sequence[TriggerRow]] | Sequence[TriggerRow],
    *,
    on_switch: Callable[[Any, Any], Any],
    read_only: rx.Var[bool] | bool = False,
    **props: Any,
) -> rx.Component:
    """`on_switch` gets a trigger's id, and whether it should be on."""

    def draw(trigger: Any) -> rx.Component:
        icons = ((source, rx.icon(icon, size=16)) for source, icon in _ICONS.items())
        last = rx.cond(
            trigger.last_fired_at, f"Last fired {local_time(trigger.last_fired_at)}", "Not fired yet"
        )
        return item(
            rx.match(trigger.source_type, *icons, rx.icon("zap", size=16)),
            rx.link(rx.el.bdi(trigger.name), href=trigger.href, underline="none"),
            rx.fragment(rx.el.span(trigger.summary), rx.el.span(last), _error(trigger.last_error)),
            trigger_switch(trigger, on_switch, read_only),
            key=trigger.id,
            data_enabled=trigger.enabled,
        )

    return _Triggers.create(
        item_list(rx.foreach(rx.Var.create(triggers).to(list[TriggerRow]), draw)), **props
    )


def webhook_card(webhook: rx.Var[WebhookView] | WebhookView, **props: Any) -> rx.Component:
    shown: Any = rx.Var.create(webhook).to(WebhookView)
    blocks = rx.fragment(
        code_block(shown.url, "", label="URL"), code_block(shown.example, "bash", label="Example")
    )
    return _Triggers.create(rx.cond(shown.url, blocks), hint(shown.note), **props)


def firing_history(
    firings: rx.Var[Sequence[FiringView]] | Sequence[FiringView],
    *,
    on_stop: Callable[[Any], Any],
    on_signal: Callable[[Any, Any, Any], Any] | None = None,
    on_decide: Callable[[Any, Any, Any], Any] | None = None,
    **props: Any,
) -> rx.Component:
    """`on_stop` gets the id of a run. `on_signal` and `on_decide` answer one, as they do for `run_card`."""

    def draw(firing: Any) -> rx.Component:
        stop = rx.button(
            "Stop", size="1", variant="soft", color_scheme="gray", on_click=on_stop(firing.stoppable_run_id)
        )
        return item(
            rx.fragment(),
            rx.cond(
                firing.href,
                rx.link(firing.summary, href=firing.href, underline="none"),
                rx.el.span(firing.summary),
            ),
            rx.fragment(rx.el.span(local_time(firing.at, seconds=True)), _error(firing.error)),
            rx.cond(firing.stoppable_run_id, stop),
            rx.badge(firing.status, color_scheme=firing.tone),
            rx.foreach(
                firing.waits,
                lambda wait: Box.create(
                    wait_row(wait, on_signal, on_decide), key=wait.key, display="contents"
                ),
            ),
        )

    return _Triggers.create(item_list(rx.foreach(rx.Var.create(firings).to(list[FiringView]), draw)), **props)


def _error(text: Any) -> rx.Component:
    return rx.cond(text, rx.el.span(text, class_name="sa-trigger-error"))
