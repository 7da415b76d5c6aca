"""The line between a host app's pages and ours."""

import reflex as rx

from seed_agents_ui.browser import Scripted, module


class OwnDocument(Scripted):
    """Around an app's pages, it makes a move into or out of the paths that match `pattern` a full load."""

    library = module("own_document.tsx")
    tag = "OwnDocument"

    pattern: rx.Var[str]
