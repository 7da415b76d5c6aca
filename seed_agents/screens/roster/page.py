"""The Agents page. Its `on_load` includes `ROSTER_WATCHERS`."""

import reflex as rx

from seed_agents.screens.channels import NAMED_AGENTS_WATCHERS, named_agents_section
from seed_agents.screens.projects import project
from seed_agents.screens.roster.parts import needs_our_server, place_picker, project_body, search_box
from seed_agents.state import routes
from seed_agents.state.create_agent import CreateAgentState
from seed_agents.state.identity import Identity
from seed_agents.state.long_lists import rows_var
from seed_agents.state.projects.definitions import DefinitionsState
from seed_agents.state.projects.roster import RosterState
from seed_agents.state.projects.subagents import SubagentsState
from seed_agents.state.projects.teams import TeamsState
from seed_agents_ui import forms
from seed_agents_ui.shell import page_header, page_title, section, tab_bar
from seed_agents_ui.teams.definitions import definition_cards, definition_form
from seed_agents_ui.teams.parts import note, show_more, team_banner
from seed_agents_ui.teams.subagents import subagent_list
from seed_agents_ui.teams.table import team_form, team_list
from seed_agents_ui.tools.lines import nothing_yet

ROSTER_WATCHERS = [
    DefinitionsState.watch,
    SubagentsState.watch,
    TeamsState.watch,
    *NAMED_AGENTS_WATCHERS,
    RosterState.watch,
]

_JUMPS = {
    "definitions": "Definitions",
    "subagents": rx.cond(SubagentsState.live, f"Subagents · {SubagentsState.live}", "Subagents"),
    "teams": "Teams",
    "named-agents": "Named agents",
}


def roster_screen() -> rx.Component:
    models = rx.link("Model settings", href=routes.MODELS, size="2", flex="none")
    return rx.fragment(
        page_header(
            page_title("Agents", flex="none"),
            place_picker(),
            rx.spacer(),
            rx.cond(project.has_projects, models),
            border_bottom="0",
        ),
        tab_bar(
            {name: (label, f"{routes.AGENTS}#{name}") for name, label in _JUMPS.items()},
            current="",
            white_space="nowrap",
        ),
        project_body(_definitions(), _subagents(), _teams(), named_agents_section()),
    )


def _definitions() -> rx.Component:
    state = DefinitionsState
    form = definition_form(
        busy=state.creating,
        problem=state.problem,
        created=state.created,
        draft_key=f"{Identity.account_id} purpose",
        on_create=state.create,
    )
    by_hand = needs_our_server(
        "Built-in roles, model profiles and agents made from a sentence",
        forms.text_button(
            "Create an agent by hand", **forms.opens(CreateAgentState.open_on(project.server_url))
        ),
    )
    cards = definition_cards(
        state.definitions,
        models=state.models,
        can_assign=project.has_projects,
        draft_key=f"{Identity.account_id} task",
        on_spawn=state.spawn,
        on_assign=state.assign_model,
        on_delete=state.delete,
    )
    empty = rx.cond(
        project.problem,
        "Nothing can be spawned until the settings file is mended.",
        rx.cond(
            state.query,
            "No definition matches.",
            rx.cond(
                project.team,
                "None of this team’s members exists any more. Clear it under Teams.",
                "No definitions yet. Create an agent above.",
            ),
        ),
    )
    roles = rx.text(
        "Spawned here, a built-in role works in an agent called Built-in roles. ",
        forms.text_button("Set its tools and what asks first", on_click=state.open_roles_tools),
        size="1",
        color="var(--gray-11)",
    )
    return rx.fragment(
        team_banner(
            project.team, "Only its members are listed, and only they can be spawned or delegated to."
        ),
        section(
            "Definitions",
            "Who can do work here. Give one a task, and Spawn starts it as a subagent.",
            rx.cond(project.has_projects, form, by_hand),
            rx.cond(state.notice, note(state.notice, role="status")),
            rx.cond(state.definitions, cards, rx.text(empty, color_scheme="gray")),
            show_more(state.hidden, state.show_more),
            rx.cond(project.has_projects, roles),
            forms.problem_note(state.roles_problem),
            action=search_box(state),
            id="definitions",
        ),
    )


def _subagents() -> rx.Component:
    state = SubagentsState
    clear = forms.quiet_button(
        "Clear finished",
        title="Hides them in this browser. Nothing is deleted.",
        disabled=state.subagents.length() == state.live,
        on_click=state.clear_finished,
    )
    empty = nothing_yet(
        "git-fork", "Nothing is running", "Spawn a definition above, or ask an agent to delegate."
    )
    return section(
        "Running subagents",
        "Live, from every chat. Open a row to read its result.",
        forms.problem_note(state.problem),
        rx.cond(state.subagents, subagent_list(state.subagents, on_cancel=state.cancel), empty),
        show_more(state.has_more, state.show_more),
        action=clear,
        id="subagents",
    )


def _teams() -> rx.Component:
    state = TeamsState
    banner = team_banner(
        project.team,
        "Its members own delegated work. Type ",
        rx.code('/team "<task>"'),
        " in a chat, and they run it as a pipeline: plan → implement → test → review.",
    )
    form = team_form(
        rows_var(state, "candidates"),
        busy=state.creating,
        problem=state.form_problem,
        created=state.created,
        on_create=state.create,
        id="new-team",
    )
    content = rx.fragment(
        banner,
        forms.problem_note(state.problem),
        rx.cond(state.teams, team_list(state.teams, on_use=state.use, on_delete=state.delete)),
        form,
    )
    return section(
        "Teams",
        "A team limits which agents this project can spawn or delegate to. With none, it reaches all.",
        rx.cond(project.has_projects, content, needs_our_server("Projects and teams")),
        id="teams",
    )
