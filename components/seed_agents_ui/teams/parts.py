"""The small pieces that definitions, subagents, teams and model settings share."""

from typing import Any

import reflex as rx

from seed_agents_ui import forms
from seed_agents_ui.browser import Scripted, StyledDiv, module


class Block(StyledDiv):
    _stylesheet = "teams.css"


class _ResetForm(Scripted):
    library = module("teams.tsx")
    tag = "ResetForm"

    version: rx.Var[str]


class _ScrollToHash(Scripted):
    library = module("teams.tsx")
    tag = "ScrollToHash"


def reset_form(version: Any) -> rx.Component:
    """Empties the form around it when `version` becomes a new text. Until then a refused entry stays."""
    return _ResetForm.create(version=version)


def scroll_to_hash() -> rx.Component:
    """Goes to the element that the address names, which the browser cannot do for late content."""
    return _ScrollToHash.create()


def tag(text: Any, tone: Any = "gray", **props: Any) -> rx.Component:
    return rx.el.span(text, class_name="sa-tag", custom_attrs={"data-tone": tone}, **props)


def model_chip(model: Any) -> rx.Component:
    return rx.cond(
        model.label,
        tag(model.label, "model", title=f"{model.detail}. {model.why}."),
        tag("No model", "error", title="Add a model provider, or choose a default in Settings → Models."),
    )


def model_select(choices: Any, *, value: Any, unset: str = "Inherit", **props: Any) -> rx.Component:
    return forms.select(rx.el.option(unset, value=""), forms.options(choices), value=value, **props)


def note(*children: Any, icon: str = "info", **props: Any) -> rx.Component:
    return Block.create(rx.icon(icon, size=16), rx.el.div(*children), class_name="sa-roster-note", **props)


def team_banner(name: Any, *text: Any) -> rx.Component:
    """Shows nothing without a `name`."""
    title = rx.el.strong(f"Team {name} is active. ")
    return rx.cond(name, note(title, *text, icon="users", role="status", data_tone="accent"))


def show_more(hidden: Any, on_click: Any) -> rx.Component:
    return rx.cond(
        hidden, forms.quiet_button("Show more", size="1", on_click=on_click, justify_self="center")
    )
