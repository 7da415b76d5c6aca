"""The dialog that creates an agent."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import reflex as rx

from seed_agents_ui import forms
from seed_agents_ui.block_editor import block_editor

_THOROUGHNESS = {"quick": "Quick", "normal": "Normal", "deep": "Deep"}


@dataclass
class Choice:
    value: str
    label: str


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


def create_agent_dialog(
    *,
    is_open: rx.Var[bool],
    servers: rx.Var[Sequence[Choice]],
    server: rx.Var[str],
    picker: rx.Var[ModelPicker],
    prompt: str,
    saving: rx.Var[bool],
    problem: rx.Var[str],
    draft_key: rx.Var[str] | str = "",
    on_server: Any,
    on_provider: Any,
    on_model: Any,
    on_add_provider: Any,
    on_create: Any,
    on_close: Any,
    **props: Any,
) -> rx.Component:
    """`on_create` receives the form's `name`, `model`, `reasoning_level`, `thoroughness` and `prompt`.

    With a `draft_key`, a name and prompt that were typed but not submitted are there the next time.
    """
    shown = picker.to(ModelPicker)
    name = forms.text_input("name", placeholder="Research helper", required=True, auto_focus=True, dir="auto")
    system_prompt = block_editor("prompt", label="System prompt", default_value=prompt, draft_key=draft_key)
    return forms.dialog(
        "Create agent",
        "An agent has its own model, instructions, memory and chats.",
        forms.dialog_form(
            forms.field("Name", name),
            rx.cond(
                servers.to(list).length() > 1,
                forms.field("Server", forms.select(_options(servers), value=server, on_change=on_server)),
            ),
            rx.el.div(
                _provider(shown, on_provider, on_add_provider),
                _model(shown, on_model),
                class_name="sa-field-row",
            ),
            rx.el.div(_reasoning(shown), _thoroughness(), class_name="sa-field-row"),
            forms.captioned("System prompt", system_prompt),
            forms.draft(draft_key, "name"),
            problem=problem,
            buttons=[
                forms.quiet_button("Cancel", on_click=on_close),
                rx.button(
                    "Create agent",
                    type="submit",
                    loading=saving,
                    disabled=shown.loading | (shown.provider == ""),
                ),
            ],
            on_submit=on_create,
        ),
        is_open=is_open,
        on_close=on_close,
        **props,
    )


def _options(choices: Any) -> rx.Component:
    return rx.foreach(choices, lambda choice: rx.el.option(choice.label, value=choice.value))


def _provider(picker: Any, on_provider: Any, on_add: Any) -> rx.Component:
    choose = forms.select(
        rx.cond(picker.provider == "", rx.el.option("None yet", value="")),
        rx.foreach(picker.providers, lambda name: rx.el.option(name, value=name)),
        value=picker.provider,
        on_change=on_provider,
        disabled=picker.provider == "",
    )
    add = rx.el.button("Add a provider", type="button", on_click=on_add, class_name="sa-text-button")
    return forms.field("Provider", choose, add)


def _model(picker: Any, on_model: Any) -> rx.Component:
    listed = forms.select(
        rx.cond(picker.loading, rx.el.option("Loading models…", value=""), _options(picker.models)),
        name="model",
        value=picker.model,
        on_change=on_model,
        disabled=picker.models.length() == 0,
    )
    typed = forms.text_input("model", placeholder="The model’s id", required=True, on_blur=on_model)
    return forms.field("Model", rx.cond(picker.problem, typed, listed), picker.problem)


def _reasoning(picker: Any) -> rx.Component:
    levels = rx.foreach(
        picker.reasoning_levels, lambda level: rx.el.option(level.title(), value=level, key=level)
    )
    choose = forms.select(rx.el.option("Model’s default", value=""), levels, name="reasoning_level")
    return rx.cond(
        picker.reasoning_levels, forms.field("Reasoning", choose, "More is slower, and costs more.")
    )


def _thoroughness() -> rx.Component:
    options = (rx.el.option(label, value=value) for value, label in _THOROUGHNESS.items())
    choose = forms.select(*options, name="thoroughness", default_value="normal")
    return forms.field("Thoroughness", choose, "How much work it may hand to other agents.")
