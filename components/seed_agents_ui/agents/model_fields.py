"""The fields that choose an agent's model, and how hard it works."""

from dataclasses import dataclass, field
from typing import Any

import reflex as rx

from seed_agents_ui import forms
from seed_agents_ui.forms import Choice

_THOROUGHNESS = {"quick": "Quick", "normal": "Normal", "deep": "Deep"}


@dataclass
class ModelPicker:
    providers: list[str] = field(default_factory=list)
    provider: str = ""
    models: list[Choice] = field(default_factory=list)
    model: str = ""
    loading: bool = False
    problem: str = ""
    """Why there is no list. The model's id is then typed."""
    reasoning_levels: list[str] = field(default_factory=list)
    has_thoroughness: bool = True


def model_fields(
    picker: rx.Var[ModelPicker],
    *,
    on_provider: Any,
    on_model: Any,
    provider_hint: Any = None,
    reasoning_level: Any = "",
    thoroughness: Any = "normal",
) -> rx.Component:
    """The form around them gets `model`, `reasoning_level` and, unless that is None, `thoroughness`."""
    shown = picker.to(ModelPicker)
    return rx.fragment(
        rx.el.div(
            _provider(shown, on_provider, provider_hint), _model(shown, on_model), class_name="sa-field-row"
        ),
        rx.el.div(
            _reasoning(shown, reasoning_level),
            *([] if thoroughness is None else [_thoroughness(shown, thoroughness)]),
            class_name="sa-field-row",
        ),
    )


def _provider(picker: Any, on_provider: Any, hint: Any) -> rx.Component:
    choose = forms.select(
        rx.cond(picker.provider == "", rx.el.option("None yet", value="")),
        rx.foreach(picker.providers, lambda name: rx.el.option(name, value=name)),
        value=picker.provider,
        on_change=on_provider,
        disabled=picker.provider == "",
    )
    return forms.field("Provider", choose, hint)


def _model(picker: Any, on_model: Any) -> rx.Component:
    listed = forms.select(
        rx.cond(picker.loading, rx.el.option("Loading models…", value=""), forms.options(picker.models)),
        name="model",
        value=picker.model,
        on_change=on_model,
        disabled=picker.models.length() == 0,
    )
    typed = forms.text_input(
        "model", default_value=picker.model, placeholder="The model’s id", required=True, on_blur=on_model
    )
    return forms.field("Model", rx.cond(picker.problem, typed, listed), picker.problem)


def _reasoning(picker: Any, current: Any) -> rx.Component:
    levels = rx.foreach(
        picker.reasoning_levels, lambda level: rx.el.option(level.title(), value=level, key=level)
    )
    choose = forms.select(
        rx.el.option("Model’s default", value=""), levels, name="reasoning_level", default_value=current
    )
    return rx.cond(
        picker.reasoning_levels, forms.field("Reasoning", choose, "More is slower, and costs more.")
    )


def _thoroughness(picker: Any, current: Any) -> rx.Component:
    choose = forms.select(
        *(rx.el.option(label, value=value) for value, label in _THOROUGHNESS.items()),
        name="thoroughness",
        default_value=current,
        disabled=~picker.has_thoroughness,
    )
    hint = rx.cond(
        picker.has_thoroughness,
        "How much work it may hand to other agents.",
        "This server is too old to set it.",
    )
    return forms.field("Thoroughness", choose, hint)
