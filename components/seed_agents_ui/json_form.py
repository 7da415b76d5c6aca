"""A form made from a JSON Schema."""

from collections.abc import Sequence
from typing import Any

import reflex as rx
from reflex.event import passthrough_event_spec
from reflex_components_lucide.icon import LUCIDE_LIBRARY

from seed_agents_ui.browser import Styled, module


class _SchemaForm(Styled):
    library = module("schema_form.tsx")
    tag = "SchemaForm"
    alias = "SeedSchemaForm"
    lib_dependencies: list[str] = [LUCIDE_LIBRARY]
    _stylesheet = "schema_form.css"
    _base_class = "sa-schema-form"

    schema: rx.Var[dict[str, Any]]
    draft: rx.Var[str]
    problems: rx.Var[Sequence[str]]
    disabled: rx.Var[bool]
    auto_focus: rx.Var[bool]
    on_values: rx.EventHandler[passthrough_event_spec(object)]


def schema_form(
    schema: rx.Var[dict[str, Any]] | dict[str, Any],
    *footer: rx.Component,
    on_submit: Any,
    draft: rx.Var[str] | str | None = None,
    problems: rx.Var[Sequence[str]] | Sequence[str] = (),
    disabled: rx.Var[bool] | bool = False,
    auto_focus: bool = False,
    **props: Any,
) -> rx.Component:
    """`footer` replaces the Submit button. `on_submit` gets the value, less the optional fields left empty.

    What the form has no field for is entered as JSON. It checks required fields, types and bounds, and leaves
    the rest to the handler, whose `problems` show beside their fields if they read `$.path[0]: message`.
    The page keeps what was entered under `draft`, so a new `draft` empties the form.
    It cannot be submitted while `disabled`.
    """
    return _SchemaForm.create(
        *(footer or [rx.button("Submit", type="submit", disabled=disabled, align_self="end")]),
        schema=schema,
        draft=draft,
        problems=problems,
        disabled=disabled,
        auto_focus=auto_focus,
        on_values=on_submit,
        **props,
    )
