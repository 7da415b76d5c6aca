"""Model profiles, each agent's assignment, and the order in which they count."""

from typing import Any

import reflex as rx

from seed_agents_ui import forms
from seed_agents_ui.agents.avatar import agent_avatar
from seed_agents_ui.agents.model_fields import model_fields
from seed_agents_ui.buttons import icon_button
from seed_agents_ui.shell import item
from seed_agents_ui.teams.parts import Block, model_chip, model_select, tag

_ORDER = {
    "The spawn’s own choice": "a model named when the subagent is started",
    "Per-agent assignment": "the project’s, then your account’s, then the server’s",
    "The agent’s own model": "from its Settings tab; built-in roles have none",
    "The chat’s model": "a subagent takes that of the chat that started it",
    "Default": "the project’s, then your account’s, then the server’s",
    "Your newest agent’s model": "so that built-in roles work before anything is set",
}


def profile_list(profiles: Any, *, on_delete: Any) -> rx.Component:
    """`on_delete` receives a profile's name and its source."""

    def row(each: Any) -> rx.Component:
        delete = icon_button("trash-2", f"Delete {each.name}", on_click=on_delete(each.name, each.source))
        return item(
            rx.icon("cpu", size=16),
            each.name,
            each.detail,
            tag(each.source),
            rx.cond(each.can_delete, delete),
        )

    return Block.create(rx.foreach(profiles, row), class_name="sa-item-list")


def profile_dialog(
    picker: Any, *, is_open: Any, problem: Any, on_provider: Any, on_model: Any, on_save: Any, on_close: Any
) -> rx.Component:
    """`on_save` gets `name`, `model` and `reasoning_level`."""
    form = forms.dialog_form(
        forms.field(
            "Name",
            forms.text_input("name", placeholder="fast", required=True),
            "A profile of the same name is replaced.",
        ),
        model_fields(picker, on_provider=on_provider, on_model=on_model, thoroughness=None),
        problem=problem,
        buttons=[forms.quiet_button("Cancel", on_click=on_close), rx.button("Save profile", type="submit")],
        on_submit=on_save,
    )
    about = "A short name for a provider’s model."
    return forms.dialog("New profile", about, form, is_open=is_open, on_close=on_close)


def assignment_list(definitions: Any, *, models: Any, on_assign: Any) -> rx.Component:
    """`on_assign` receives a definition's id and one of `models`."""

    def row(each: Any) -> rx.Component:
        picker = model_select(
            models,
            value=each.assignment,
            on_change=lambda model: on_assign(each.id, model),
            aria_label=f"Model of {each.title}",
        )
        avatar = agent_avatar(each.title, each.color, 22)
        return item(avatar, each.title, each.model.why, model_chip(each.model), picker, key=each.id)

    return Block.create(rx.foreach(definitions, row), class_name="sa-item-list sa-assignments")


def model_order() -> rx.Component:
    steps = (rx.el.li(rx.el.strong(step), f": {detail}.") for step, detail in _ORDER.items())
    return Block.create(rx.el.ol(*steps), class_name="sa-model-order")
