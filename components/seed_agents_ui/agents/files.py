"""An agent's file, out and in. It travels by plain HTTP, never through Reflex state."""

import reflex as rx

from seed_agents_ui.browser import Styled, module


class _AgentFile(Styled):
    _stylesheet = "agent_file.css"
    library = module("agent_file.tsx")


class ExportForm(_AgentFile):
    """Downloads `url`, with `server`, `agent` and the fields inside it as the query."""

    tag = "ExportForm"

    url: rx.Var[str]
    server: rx.Var[str]
    agent: rx.Var[str]


class ImportForm(_AgentFile):
    """Shows what a chosen file holds, and then its children: fields that go in the query of the import."""

    tag = "ImportForm"

    preview_url: rx.Var[str]
    import_url: rx.Var[str]
    server: rx.Var[str]
    provider: rx.Var[str]
    """Empty while there is none to import with."""
    most_bytes: rx.Var[int]
    too_large: rx.Var[str]
