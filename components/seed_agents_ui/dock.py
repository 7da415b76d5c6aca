"""The assistant panel beside an app's own pages."""

from typing import Any

import reflex as rx

from seed_agents_ui.browser import Styled, module


class _Part(Styled):
    library = module("dock.tsx")
    _stylesheet = "dock.css"


class _Dock(_Part):
    tag = "Dock"
    alias = "SeedDock"

    url: rx.Var[str]
    popup: rx.Var[str]


class _Toggle(_Part):
    tag = "DockToggle"


def dock(*pages: rx.Component, url: str, popup: str) -> rx.Component:
    """Frames the panel at `url` once it is opened. As one of an app's `app_wraps` it outlives every page.

    `popup` is the path of the window that the panel opens to sign in.
    """
    return _Dock.create(*pages, url=url, popup=popup)


def dock_toggle(*children: Any, **props: Any) -> rx.Component:
    """A plain button that opens and closes the dock. Where there is no dock, it is not shown."""
    return _Toggle.create(*children, **props)
