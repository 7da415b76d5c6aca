"""Fields of the trigger form, each bound by name to the draft and to its own problem."""

from dataclasses import dataclass
from typing import Any

import reflex as rx

from seed_agents_ui import forms
from seed_agents_ui.block_editor import block_editor


def shown_for(choices: str, *children: Any, **props: Any) -> rx.Component:
    """Shows while one of these options is selected. Hidden fields keep their text."""
    return rx.el.div(*children, data_for=choices, **props)


def row(*fields: rx.Component) -> rx.Component:
    return rx.el.div(*fields, class_name="sa-field-row")


def hint(text: Any) -> rx.Component:
    return rx.cond(text, rx.el.p(text, class_name="sa-hint"))


def options(labels: dict[str, str], **props: Any) -> list[rx.Component]:
    return [rx.el.option(label, value=value, **props) for value, label in labels.items()]


@dataclass(frozen=True)
class Fields:
    draft: Any
    problem: Any
    read_only: rx.Var[bool] | bool

    def text(self, name: str, label: str, note: Any = None, **props: Any) -> rx.Component:
        control = forms.text_input(name, default_value=getattr(self.draft, name), **props)
        return self._with_problem(name, forms.field(label, control, note))

    def code(self, name: str, label: str, note: Any = None, *, rows: int, **props: Any) -> rx.Component:
        control = rx.el.textarea(
            name=name,
            default_value=getattr(self.draft, name),
            rows=str(rows),
            spell_check=False,
            aria_label=label,
            class_name="sa-control sa-trigger-code",
            **props,
        )
        return self._with_problem(name, forms.field(label, control, note))

    def select(self, name: str, label: str, *choices: rx.Component, note: Any = None) -> rx.Component:
        control = forms.select(*choices, name=name, default_value=getattr(self.draft, name), aria_label=label)
        return self._with_problem(name, forms.field(label, control, note))

    def prose(self, name: str, label: str) -> rx.Component:
        editor = block_editor(
            name, label=label, default_value=getattr(self.draft, name), read_only=self.read_only
        )
        return self._with_problem(name, forms.captioned(label, editor))

    def tick(self, name: str, label: str, value: str = "on") -> rx.Component:
        ticked = getattr(self.draft, name).split(",").contains(value)
        box = rx.el.input(type="checkbox", name=name, value=value, default_checked=ticked)
        return rx.el.label(box, label, class_name="sa-trigger-tick")

    def ticks(self, name: str, label: str, choices: dict[str, str]) -> rx.Component:
        boxes = (self.tick(name, text, value) for value, text in choices.items())
        group = rx.el.div(*boxes, role="group", aria_label=label, class_name="sa-trigger-ticks")
        return self._with_problem(name, forms.captioned(label, group))

    def _with_problem(self, name: str, field: rx.Component) -> rx.Component:
        text = rx.cond(self.problem.field == name, self.problem.text, "")
        return rx.el.div(field, forms.problem_note(text), data_field=name)
