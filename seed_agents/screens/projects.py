"""The chosen project, as any page shows it. This is in every page's bundle, so it stays light."""

from typing import Any

import reflex as rx

from seed_agents.state import routes
from seed_agents.state.projects.choice import ProjectsState
from seed_agents_ui import forms
from seed_agents_ui.projects import project_switcher, team_picker

project = ProjectsState.current


def switcher() -> rx.Component:
    shown = project_switcher(
        ProjectsState.projects,
        project,
        rx.cond(project.has_projects, team_chip()),
        forms.problem_note(ProjectsState.problem),
        on_choose=ProjectsState.choose,
        links={"Project settings": routes.PROJECT, "New project…": routes.NEW_PROJECT},
    )
    return rx.cond(project.has_projects | (ProjectsState.projects.length() > 1), shown)


def team_chip() -> rx.Component:
    return team_picker(
        project,
        ProjectsState.teams,
        on_open=ProjectsState.list_teams,
        on_pick=ProjectsState.pick_team,
        create_href=routes.NEW_TEAM,
    )


def project_on(server_url: Any) -> rx.Var[str]:
    """The id of the project that a new chat on that server goes in. Empty for the default one."""
    return rx.cond((project.server_url == server_url) & ~project.is_default, project.id, "").to(str)
