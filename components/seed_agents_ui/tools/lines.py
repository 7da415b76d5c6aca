"""What the rows of the three lists share."""

from typing import Any

import reflex as rx

from seed_agents_ui import forms
from seed_agents_ui.browser import StyledDiv
from seed_agents_ui.parts import parts
from seed_agents_ui.tools.views import ContractView


class Line(StyledDiv):
    _stylesheet = "tools.css"
    _base_class = "sa-tool-line"


def controls(*children: rx.Component) -> rx.Component:
    return rx.el.div(*children, class_name="sa-tool-controls")


def titled(title: rx.Component, *chips: rx.Component) -> rx.Component:
    return rx.el.span(title, *chips, class_name="sa-tool-title")


def chip(text: Any, color: str = "gray") -> rx.Component:
    return rx.cond(text, rx.badge(text, color_scheme=color))  # pyright: ignore[reportArgumentType]


def help_note(text: Any, color: str = "amber") -> rx.Component:
    return rx.cond(text, rx.el.p(text, data_accent_color=color, class_name="sa-tool-help"))


def nothing_yet(icon: str, title: Any, text: Any) -> rx.Component:
    words = rx.el.div(rx.el.strong(title), rx.el.small(text), class_name="sa-item-text")
    return Line.create(rx.icon(icon, size=16), words, class_name="sa-item sa-tool-none")


def contract_dialog(contract: rx.Var[ContractView], *, on_close: Any, **props: Any) -> rx.Component:
    shown = contract.to(ContractView)
    return forms.dialog(
        shown.name,
        "What the model is told about this tool.",
        Line.create(parts(shown.parts), class_name="sa-dialog-body sa-contract", tab_index=0),
        is_open=shown.is_open,
        on_close=on_close,
        **{"max_width": "680px", **props},
    )
