"""What a run waits for, and how a person lets it go on."""

from typing import Any

import reflex as rx
from reflex.event import passthrough_event_spec

from seed_agents_ui.access import announcement
from seed_agents_ui.browser import Scripted, module
from seed_agents_ui.parts import each
from seed_agents_ui.runs.parts import time_span

RESUME_SIGNAL = "resume"

_ICONS = {
    "children": "git-fork",
    "timer": "timer",
    "activity": "radio",
    "answer": "hand",
    "budget": "gauge",
    "approval": "shield-alert",
}


class _AnswerForm(Scripted):
    library = module("answer_form.tsx")
    tag = "AnswerForm"

    name: rx.Var[str]
    signal: rx.Var[str]
    asks_signal: rx.Var[bool]
    on_answer: rx.EventHandler[passthrough_event_spec(str, str)]


def wait_row(wait: Any, on_signal: Any, on_decide: Any = None) -> rx.Component:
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
                rx.el.strong(wait.text),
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
    body = rx.cond(wait.kind == "approval", rx.fragment(told(), *_approval(wait, on_decide)), body)
    needs_person = rx.Var.create(["answer", "budget", "approval"]).contains(wait.kind)
    news = rx.cond(needs_person, announcement(wait.key, f"A run needs you: {wait.text}"))
    return rx.el.div(body, news, class_name="sa-run-wait", data_kind=wait.kind)


def _approval(wait: Any, on_decide: Any) -> tuple[rx.Component, rx.Component]:
    def button(label: str, approve: bool, **props: Any) -> rx.Component:
        answer = on_decide(wait.run_id, wait.approval_id, approve)
        return rx.el.button(label, type="button", class_name="sa-run-button", on_click=answer, **props)

    call = rx.el.dl(
        each(wait.call, lambda field: rx.fragment(rx.el.dt(field.name), rx.el.dd(field.value))),
        aria_label="What would run",
        tab_index=0,
        class_name="sa-run-call",
    )
    buttons = [button("Deny", False), button("Approve", True, data_primary=True)] if on_decide else []
    foot = rx.el.div(
        rx.el.span(wait.note), rx.cond(wait.run_id, rx.fragment(*buttons)), class_name="sa-run-decide"
    )
    return rx.cond(wait.call.length() > 0, call), foot
