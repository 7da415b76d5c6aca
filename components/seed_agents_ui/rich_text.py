"""Markdown that is safe to show from a model, and cheap to show while it grows."""

from typing import Any

import reflex as rx
from reflex_components_lucide.icon import LUCIDE_LIBRARY

from seed_agents_ui.block_editor import EDITOR_PACKAGES
from seed_agents_ui.browser import Styled, module

MARKED = "marked@18.4.5"
_PACKAGES = [MARKED, "lowlight@3.3.0", "katex@0.19.6", LUCIDE_LIBRARY]


class _MarkdownPart(Styled):
    library = module("markdown.tsx")
    lib_dependencies: list[str] = _PACKAGES
    _stylesheet = "markdown.css"


class _Markdown(_MarkdownPart):
    tag = "Markdown"
    alias = "SeedMarkdown"
    _base_class = "sa-markdown"

    text: rx.Var[str]


class _TypedText(_Markdown):
    library = module("typed_text.tsx")
    tag = "TypedText"
    alias = "SeedTypedText"
    lib_dependencies: list[str] = [*_PACKAGES, *EDITOR_PACKAGES]


class _CodeBlock(_MarkdownPart):
    tag = "CodeBlock"
    alias = "SeedCodeBlock"

    code: rx.Var[str]
    info: rx.Var[str]
    label: rx.Var[str]


class _CopyButton(_MarkdownPart):
    tag = "CopyButton"
    alias = "SeedCopyButton"
    _base_class = "sa-copy"

    text: rx.Var[str]
    label: rx.Var[str]


def markdown(text: rx.Var[str] | str, **props: Any) -> rx.Component:
    """Tables, highlighted code and maths. Raw HTML shows as text, and an image loads only on request."""
    return _Markdown.create(text=text, **props)


def typed_text(text: rx.Var[str] | str, **props: Any) -> rx.Component:
    """What a person wrote, as the block editor shows it: blocks are drawn, and other characters stay."""
    return _TypedText.create(text=text, **props)


def code_block(code: rx.Var[str] | str, language: rx.Var[str] | str, *, label: Any = "") -> rx.Component:
    """Highlighted if the language is known, with a copy button. `label` replaces the language's name."""
    return _CodeBlock.create(code=code, info=language, label=label)


def copy_button(text: rx.Var[str] | str, *, label: str = "Copy") -> rx.Component:
    return _CopyButton.create(text=text, label=label)
