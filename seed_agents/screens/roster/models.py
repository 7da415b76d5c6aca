"""Settings → Models. Its `on_load` includes `MODELS_WATCHERS`."""

import reflex as rx

from seed_agents.screens.projects import project
from seed_agents.screens.roster.parts import needs_our_server, place_picker, project_body, search_box
from seed_agents.screens.settings_header import settings_header
from seed_agents.state import routes
from seed_agents.state.projects.models import ModelSettingsState as State
from seed_agents.state.projects.roster import RosterState
from seed_agents_ui import forms
from seed_agents_ui.shell import section
from seed_agents_ui.teams.models import assignment_list, model_order, profile_dialog, profile_list
from seed_agents_ui.teams.parts import model_select, show_more
from seed_agents_ui.tools.lines import nothing_yet

MODELS_WATCHERS = [State.watch, RosterState.watch]


def models_screen() -> rx.Component:
    order = section("Order", "A subagent runs on the first of these that is set.", model_order())
    content = rx.fragment(forms.problem_note(State.problem), _default(), _profiles(), _per_agent(), order)
    dialog = profile_dialog(
        State.picker,
        is_open=State.adding,
        problem=State.form_problem,
        on_provider=State.choose_provider,
        on_model=State.choose_model,
        on_save=State.save_profile,
        on_close=State.close_form,
    )
    return rx.fragment(
        settings_header(routes.MODELS, place_picker()),
        project_body(
            rx.cond(project.has_projects, content, needs_our_server("Model profiles and assignments"))
        ),
        dialog,
        on_mount=State.close_form,
    )


def _default() -> rx.Component:
    scope = forms.select(
        rx.el.option(f"This project ({project.name})", value="project"),
        rx.el.option("All my projects", value="account"),
        value=State.scope,
        on_change=State.choose_scope,
    )
    default = model_select(
        State.models,
        value=State.default,
        unset="Not set",
        on_change=lambda model: State.assign_model("", model),
    )
    hint = rx.cond(
        State.inherited_default,
        f"If not set, {State.inherited_default} applies.",
        "For agents with no assignment and no model of their own.",
    )
    return rx.el.div(
        forms.field("Settings for", scope, "Where the changes on this page are saved."),
        forms.field("Default model", default, hint),
        class_name="sa-field-row",
    )


def _profiles() -> rx.Component:
    empty = nothing_yet("cpu", "No profiles yet", "Make one, such as “fast”, and assign it below.")
    return section(
        "Profiles",
        "Names for models. Change a profile, and every agent on it follows.",
        rx.cond(State.profiles, profile_list(State.profiles, on_delete=State.delete_profile), empty),
        action=forms.quiet_button(rx.icon("plus", size=16), "New profile", **forms.opens(State.open_form)),
    )


def _per_agent() -> rx.Component:
    listed = assignment_list(State.definitions, models=State.models, on_assign=State.assign_model)
    return section(
        "Per-agent",
        "The model each runs on. The pickers on the Agents page change the same setting.",
        rx.cond(State.definitions, listed, rx.text("No definition matches.", color_scheme="gray")),
        show_more(State.hidden, State.show_more),
        action=search_box(State),
    )
