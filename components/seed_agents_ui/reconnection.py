"""The browser's part in keeping a page as it is when its connection is made anew."""

import reflex as rx

from seed_agents_ui.browser import Styled, module

SEALED = "sealed:"
"""Starts each key of a state under which the backend has left something to be handed back."""
LEFT_BEHIND = "-"
"""In place of what is too large to carry."""
CLICK = "sa:click"
"""The key, in an event's payload, of the id that the browser gave to a click."""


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
    clicks: rx.Var[dict[str, bool]]
    """The events that get a `CLICK` id, and whether one that is lost is repeated or else reported."""
    settled: rx.Var[list[str]]
    """The ids of the last clicks that the backend has finished with."""
