"""What an agent has cost, by period and by model."""

from dataclasses import dataclass, field
from typing import Any

import reflex as rx

from seed_agents_ui.browser import StyledDiv


@dataclass(frozen=True)
class ModelCost:
    model: str
    provider: str
    requests: str
    tokens: str
    cost: str


@dataclass(frozen=True)
class Period:
    label: str
    cost: str
    requests: str
    models: list[ModelCost] = field(default_factory=list)
    note: str = ""


class _Periods(StyledDiv):
    _stylesheet = "costs.css"
    _base_class = "sa-cost-periods"


def cost_report(periods: Any, *, chosen: Any, on_choose: Any) -> rx.Component:
    """`chosen`, and what `on_choose` gets, is the label of the period whose models are listed."""

    def tile(period: Any) -> rx.Component:
        return rx.el.button(
            rx.el.span(period.label),
            rx.el.strong(period.cost),
            rx.el.span(period.requests),
            type="button",
            aria_pressed=period.label == chosen,
            on_click=on_choose(period.label),
        )

    return rx.fragment(
        _Periods.create(rx.foreach(periods, tile), role="group", aria_label="Periods"),
        rx.foreach(periods, lambda period: rx.cond(period.label == chosen, _by_model(period))),
    )


def _by_model(period: Any) -> rx.Component:
    def row(used: Any) -> rx.Component:
        name = rx.el.th(used.model, rx.el.small(used.provider), scope="row")
        return rx.el.tr(name, *map(rx.el.td, (used.requests, used.tokens, used.cost)))

    headings = (rx.el.th(name, scope="col") for name in ("Model", "Requests", "Tokens", "Cost"))
    table = rx.el.table(
        rx.el.caption(f"{period.label}, by model"),
        rx.el.thead(rx.el.tr(*headings)),
        rx.el.tbody(rx.foreach(period.models, row)),
        class_name="sa-cost-models",
    )
    return rx.fragment(
        rx.cond(period.models.length() > 0, table),
        rx.cond(period.note, rx.el.p(period.note, class_name="sa-cost-note")),
    )
