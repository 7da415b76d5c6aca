"""A project's settings sheet. Its `on_load` includes `PROJECT_WATCHERS`."""

from typing import Any

import reflex as rx

from seed_agents.screens.projects import project, team_chip
from seed_agents.screens.roster.parts import needs_our_server, place_picker, project_body
from seed_agents.screens.settings_header import settings_header
from seed_agents.state import routes
from seed_agents.state.projects.roster import RosterState
from seed_agents.state.projects.settings import ProjectSettingsState as State
from seed_agents_ui import forms
from seed_agents_ui.shell import item, item_list, section
from seed_agents_ui.teams.parts import Block, reset_form

PROJECT_WATCHERS = [State.load, RosterState.watch]


def project_screen() -> rx.Component:
    content = rx.cond(
        project.has_projects, rx.fragment(_sheet(), _new_project()), needs_our_server("Projects")
    )
    return rx.fragment(
        settings_header(routes.PROJECT, place_picker()), project_body(content, is_known=project.has_projects)
    )


def _name_form(
    label: str, button: rx.Component, *more: rx.Component, field: dict[str, Any], **props: Any
) -> rx.Component:
    name = forms.text_input("name", aria_label=label, required=True, **field)
    return Block.create(rx.el.form(name, button, *more, auto_complete="off", class_name="sa-inline", **props))


def _sheet() -> rx.Component:
    is_fixed = project.is_default | project.registered
    rename = _name_form(
        "Project name",
        rx.button("Rename", type="submit", variant="soft"),
        field={"default_value": project.name},
        on_submit=State.rename,
    )
    delete = forms.confirm(
        rx.button("Delete project", size="1", variant="soft", color_scheme="red"),
        f"Delete {project.name}?",
        "Its teams and model settings go with it. Its chats move to the default project.",
        "Delete",
        State.delete(project.id),
    )
    folder = project.settings_path.split(".snowpea")[0]
    where = rx.cond(project.registered, folder, f"{folder} in the server’s data folder")
    rows = item_list(
        item(
            rx.icon("tag", size=16),
            "Name",
            rx.cond(is_fixed, "This project’s name is fixed.", "Shown in the sidebar."),
            rx.cond(
                is_fixed,
                rx.text(project.name),
                forms.afresh(f"{project.key} {project.name}", rename),
            ),
        ),
        item(
            rx.icon("users", size=16),
            "Team",
            "The agents that it can spawn or delegate to.",
            rx.flex(
                team_chip(),
                rx.link("Create team…", href=routes.NEW_TEAM, size="1"),
                align="center",
                gap="var(--space-3)",
                margin_left="auto",
            ),
        ),
        item(rx.icon("folder", size=16), "Folder", where),
        item(
            rx.icon("file-cog", size=16),
            "Settings file",
            rx.fragment(
                rx.code(".snowpea/settings.json", color_scheme="gray"),
                " in that folder. Edits made by hand are picked up.",
            ),
        ),
        rx.cond(~is_fixed, item(rx.icon("trash-2", size=16), "Delete", "Its chats are kept.", delete)),
    )
    about = "A project groups chats, and has its own team and models."
    return section(project.name, about, forms.problem_note(State.problem), rows)


def _new_project() -> rx.Component:
    form = _name_form(
        "Name of the new project",
        rx.button("Create project", type="submit"),
        reset_form(State.created),
        field={"placeholder": "Its name"},
        on_submit=State.create,
        id="new-project",
    )
    about = "The sidebar switches to it, and new chats go in it."
    return section("New project", about, form, forms.problem_note(State.form_problem))
