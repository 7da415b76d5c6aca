"""The inside of the assistant panel: a column in a frame, and its link to the page around it."""

import json
from pathlib import Path

import reflex as rx
from reflex.event import passthrough_event_spec
from reflex.style import set_color_mode
from reflex.vars import VarData

from seed_agents_ui import browser
from seed_agents_ui.browser import Styled, module

PAGE_LINES = rx.Var("linesToSend()", _var_data=VarData(imports={module("panel_link.ts"): "linesToSend"}))
"""As an event's argument: what `page_context_chip` shows at that moment, unless it is left out."""


class _Part(Styled):
    library = module("panel.tsx")
    _stylesheet = "panel.css"


class _Panel(_Part):
    tag = "Panel"
    alias = "SeedPanel"
    _base_class = "sa-panel"

    site: rx.Var[str]
    on_color_mode: rx.EventHandler[passthrough_event_spec(str)]


class _Close(_Part):
    tag = "ClosePanel"


class _Chip(_Part):
    tag = "PageContextChip"


def panel(*children: rx.Component, site: str) -> rx.Component:
    """Links to chats and agents below the path `site` open in the panel, and any other in a new tab."""
    return _Panel.create(*children, site=site, on_color_mode=set_color_mode)


def panel_head(path: str) -> rx.Component:
    """For the `head_components` of an app that has a panel at `path`."""
    source = Path(browser.__file__).with_name("panel_storage.js").read_text(encoding="utf-8")
    code = "".join(line.strip() for line in source.splitlines() if not line.startswith("//"))
    return rx.el.script(f"({code.removesuffix(';')})({json.dumps(path)})")


def panel_body(*children: rx.Component) -> rx.Component:
    return rx.el.div(*children, class_name="sa-panel-body")


def close_panel() -> rx.Component:
    return _Close.create()


def page_context_chip() -> rx.Component:
    """Shows what will be said of the page around the panel, and lets the person leave it out."""
    return _Chip.create()
