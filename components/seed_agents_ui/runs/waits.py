"""What a run waits for, and how a person lets it go on."""

from typing import Any

import reflex as rx
from reflex.event import passthrough_event_spec

from seed_agents_ui.runs.parts import BrowserPart, time_span

RESUME_SIGNAL = "resume"

_ICONS = {
    "children": "git-fork",
    "timer": "timer",
    "activity": "radio",
    "answer": "hand",
    "budget": "gauge",
}


class _AnswerForm(BrowserPart):
    tag = "AnswerForm"

    name: rx.Var[str]
    signal: rx.Var[str]
    asks_signal: rx.Var[bool]
    on_answer: rx.EventHandler[passthrough_event_spec(str, str)]


def wait_row(wait: Any, on_signal: Any) -> rx.Component:
    def told() -> rx.Component:
        countdown = rx.el.span(
            rx.cond(wait.kind == "timer", "wakes in ", "times out in "),
            time_span(0, wait.until),
            role="timer",
        )
        return rx.el.div(
            rx.match(
                wait.kind, *[(kind, rx.icon(icon, size=16)) for kind, icon in _ICONS.items()], rx.fragment()
            ),
            rx.el.p(
                rx.el.strong(wait.text, role="status"),
                rx.cond(wait.source, rx.el.span(wait.source)),
                rx.cond(wait.until, countdown),
            ),
            class_name="sa-run-wait-text",
        )

    body = told()
    if on_signal:
        answer = _AnswerForm.create(
            told(),
            name=wait.key,
            signal=wait.signal,
            asks_signal=wait.asks_signal,
            on_answer=lambda signal, payload: on_signal(wait.run_id, signal, payload),
        )
        resume = rx.el.button(
            "Resume",
            type="button",
            class_name="sa-run-button",
            data_primary=True,
            on_click=on_signal(wait.run_id, RESUME_SIGNAL, ""),
        )
        offered = rx.cond(wait.run_id, wait.kind, "")
        body = rx.match(offered, ("answer", answer), ("budget", rx.fragment(told(), resume)), body)
    return rx.el.div(body, class_name="sa-run-wait", data_kind=wait.kind)
