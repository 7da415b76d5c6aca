"""What the pages about a project share."""

from typing import Any

import reflex as rx

from seed_agents.screens import notices
from seed_agents.screens.projects import project
from seed_agents.state.projects.choice import ProjectsState
from seed_agents.state.projects.listing import PAGE_SIZE
from seed_agents.state.projects.roster import RosterState
from seed_agents_ui import forms
from seed_agents_ui.shell import empty_state, page_body, placeholder
from seed_agents_ui.teams.parts import note, scroll_to_hash


def place_picker() -> rx.Component:
    def option(each: Any) -> rx.Component:
        label = rx.cond(each.server_label, f"{each.name} · {each.server_label}", each.name)
        return rx.el.option(label, value=each.key)

    picker = forms.select(
        rx.foreach(ProjectsState.projects, option),
        value=project.key,
        on_change=ProjectsState.choose,
        aria_label="Server and project",
        quiet=True,
        style={"--sa-select-width": "min(320px, 50vw)"},
    )
    return rx.cond(ProjectsState.projects.length() > 1, picker)


def project_body(*sections: rx.Component, is_known: Any = False) -> rx.Component:
    """The page's `on_load` includes `RosterState.watch`.

    While `is_known`, the sections need no roster, so they stay as it loads and keep what was typed in them.
    """
    settings = notices.servers_link()
    broken = forms.problem_note(project.problem)
    content = rx.match(
        rx.cond((RosterState.stage == "loading") & is_known, "ready", RosterState.stage),
        ("ready", rx.fragment(broken, *sections, scroll_to_hash())),
        ("no_server", empty_state("server", "Add an agents server", "Agents live on a server.", settings)),
        ("unreachable", notices.unreachable(RosterState.problem, settings)),
        placeholder(),
    )
    return rx.fragment(
        notices.retrying(RosterState.problem, when=RosterState.stage == "ready"), page_body(content)
    )


def needs_our_server(what: str, *more: Any) -> rx.Component:
    return note(f"{what} need a Seed Agents for Python server, which {project.name} is not. ", *more)


def search_box(listing: Any) -> rx.Component:
    """For a `DefinitionListing`, once it is longer than a page."""
    box = forms.text_input(
        "query",
        type="search",
        aria_label="Find a definition",
        placeholder=f"Find among {listing.total}…",
        default_value=listing.query,
        on_change=listing.search,
        max_width="min(200px, 36vw)",
    )
    return rx.cond((listing.total > PAGE_SIZE) | (listing.query != ""), box)
