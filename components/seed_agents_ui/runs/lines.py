"""The checklist of a run: steps and children, indented by who started whom."""

from typing import Any

import reflex as rx

from seed_agents_ui.buttons import icon_button
from seed_agents_ui.runs.parts import Box, keyed, status_icon, time_span
from seed_agents_ui.runs.views import RunLine


def run_lines(lines: Any, *, on_cancel: Any = None, **props: Any) -> rx.Component:
    """`on_cancel` gets a line's `cancels`."""

    def draw(line: Any) -> rx.Component:
        label = rx.cond(
            line.href,
            rx.el.a(line.label, href=line.href, title=line.label, class_name="sa-run-label"),
            rx.el.span(line.label, title=line.label, class_name="sa-run-label"),
        )
        progress = rx.el.progress(value=line.percent.to(int), max=100, aria_label=f"Progress of {line.label}")
        cancel = on_cancel and icon_button(
            "x", f"Cancel {line.label}", small=True, on_click=on_cancel(line.cancels)
        )
        return rx.el.div(
            status_icon(line.status),
            label,
            rx.el.span(line.detail, title=line.detail, class_name="sa-run-detail"),
            rx.cond(line.percent.is_not_none(), progress),
            rx.el.span(line.tokens, class_name="sa-run-tokens"),
            rx.cond(line.started_at, time_span(line.started_at, line.finished_at)),
            *([rx.cond(line.cancels, cancel)] if cancel else []),
            rx.cond(line.problem, rx.el.p(line.problem)),
            role="listitem",
            class_name="sa-run-line",
            data_status=line.status,
            aria_level=line.depth + 1,
            custom_attrs={"style": {"--sa-depth": line.depth}},
        )

    return Box.create(keyed(lines, draw, RunLine), role="list", class_name="sa-run-lines", **props)
