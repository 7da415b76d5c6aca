"""One line of text that is edited where it stands."""

from typing import Any

import reflex as rx
from reflex.event import passthrough_event_spec

from seed_agents_ui.browser import Styled, module


class _InlineField(Styled):
    library = module("inline_field.tsx")
    tag = "InlineField"
    _stylesheet = "inline_field.css"
    _base_class = "sa-inline-field"

    text: rx.Var[str]
    placeholder: rx.Var[str]
    read_only: rx.Var[bool]
    on_commit: rx.EventHandler[passthrough_event_spec(str)]


def inline_field(text: rx.Var[str] | str, *, label: str, on_commit: Any, **props: Any) -> rx.Component:
    """A pause in the typing, Enter or leaving the field commits an edit; Escape or a blank field undoes it.

    A new `text` never overwrites an edit in progress. Also takes `placeholder` and `read_only`.
    """
    return _InlineField.create(text=text, aria_label=label, on_commit=on_commit, **props)
