"""The browser's part in keeping a page as it is when its connection is made anew."""

import reflex as rx

from seed_agents_ui.browser import Styled, module

SEALED = "sealed:"
"""Starts each key of a state under which the backend has left something to be handed back."""
LEFT_BEHIND = "-"
"""In place of what is too large to carry."""


class Carrier(Styled):
    """Hands back `stay` and all that is `SEALED` with each reconnection. Says so if catching up is slow."""

    _stylesheet = "shell.css"
    _base_class = "sa-reconnecting"
    library = module("carrier.tsx")
    tag = "Carrier"

    stay: rx.Var[str]
    catching_up: rx.Var[str]
    status_url: rx.Var[str]
    """Answers with `signedIn` in JSON."""
