"""A markdown field with blocks and a slash menu, whose text is exactly what was typed or pasted."""

from typing import Any

import reflex as rx
from reflex.event import passthrough_event_spec
from reflex_components_lucide.icon import LUCIDE_LIBRARY

from seed_agents_ui.browser import Styled, module

_MILKDOWN = ("core", "ctx", "plugin-history", "preset-commonmark", "preset-gfm", "prose", "utils")
EDITOR_PACKAGES = [*(f"@milkdown/{name}@7.23.0" for name in _MILKDOWN), LUCIDE_LIBRARY]
EMBED_NOTE = "The agent follows this page as it changes, so whoever can edit it shapes this agent."


class _BlockEditor(Styled):
    library = module("block_editor.tsx")
    tag = "BlockEditor"
    alias = "SeedBlockEditor"
    lib_dependencies: list[str] = EDITOR_PACKAGES
    _stylesheet = "block_editor.css"
    _base_class = "sa-block-editor"

    name: rx.Var[str]
    label: rx.Var[str]
    default_value: rx.Var[str]
    placeholder: rx.Var[str]
    max_bytes: rx.Var[int]
    draft_key: rx.Var[str]
    embed_note: rx.Var[str]
    read_only: rx.Var[bool]
    on_change: rx.EventHandler[passthrough_event_spec(str)]


def block_editor(
    name: str,
    *,
    label: rx.Var[str] | str,
    default_value: rx.Var[str] | str = "",
    placeholder: rx.Var[str] | str = "Write, or type / for blocks",
    max_bytes: int = 64 * 1024,
    embed_note: str = EMBED_NOTE,
    **props: Any,
) -> rx.Component:
    """A field of the form around it, which gets its markdown under `name`. Typing sends nothing.

    It follows `default_value` until the first edit; a new `key` starts it afresh. `label` is its accessible
    name. Also takes `read_only`, and `on_change`, which gets the markdown after an edit: once typing pauses,
    or at once when the person leaves the field or the page. With a `draft_key`, the browser keeps the edited
    text until the form is submitted, as `forms.draft` does for other fields.
    """
    return _BlockEditor.create(
        name=name,
        label=label,
        default_value=default_value,
        placeholder=placeholder,
        max_bytes=max_bytes,
        embed_note=embed_note,
        **props,
    )
