"""Teams with their members, and the form that makes one."""

from typing import Any

import reflex as rx

from seed_agents_ui import forms
from seed_agents_ui.browser import Scripted, module
from seed_agents_ui.buttons import icon_button
from seed_agents_ui.teams.parts import Block, model_chip, reset_form, tag

MEMBER_FIELD = "member:"


class _MemberTicks(Scripted):
    library = module("member_ticks.tsx")
    tag = "MemberTicks"

    names: rx.Var[list[str]]
    prefix: rx.Var[str]


def team_list(teams: Any, *, on_use: Any, on_delete: Any) -> rx.Component:
    """Both handlers receive a team's name. Clear calls `on_use` with ""."""

    def row(team: Any) -> rx.Component:
        use = forms.quiet_button(
            rx.cond(team.active, "Clear", "Use"),
            size="1",
            on_click=on_use(rx.cond(team.active, "", team.name)),
        )
        delete = forms.confirm(
            icon_button("trash-2", f"Delete {team.name}"),
            f"Delete the team {team.name}?",
            "Its members stay as they are.",
            "Delete",
            on_delete(team.name),
        )
        read_only = rx.el.span(
            rx.icon("lock", size=14),
            role="img",
            aria_label="Read-only",
            title="Read-only: it is set in the server’s own settings.json.",
            class_name="sa-read-only",
        )
        header = rx.el.header(
            rx.el.h3(team.name),
            tag(team.source),
            rx.cond(team.active, tag("active", "accent")),
            rx.cond(team.shadows, rx.el.small("shadows the global team")),
            rx.el.div(use, rx.cond(team.can_delete, delete, read_only)),
        )
        return rx.el.article(
            header, rx.el.ul(rx.foreach(team.members, _member)), aria_label=team.name, key=team.name
        )

    return Block.create(rx.foreach(teams, row), class_name="sa-item-list sa-teams")


def _member(member: Any) -> rx.Component:
    missing = tag("missing", "error", title="No definition has this name.")
    return rx.el.li(
        rx.el.bdi(member.name),
        rx.cond(member.stage, tag(member.stage, "accent", title="The stage of the pipeline that it runs")),
        rx.cond(member.is_missing, missing, model_chip(member.model)),
    )


def team_form(
    names: Any, *, busy: Any, problem: Any, created: Any, on_create: Any, **props: Any
) -> rx.Component:
    """`on_create` gets `name`, and a field that starts with `MEMBER_FIELD` for each of `names` ticked."""

    form = rx.el.form(
        rx.el.h3("New team"),
        forms.text_input(
            "name", aria_label="Team name", placeholder="Name it, and tick its members", required=True
        ),
        _MemberTicks.create(names=names, prefix=MEMBER_FIELD),
        forms.problem_note(problem),
        rx.button("Create & use", type="submit", loading=busy, justify_self="end"),
        reset_form(created),
        on_submit=on_create,
        auto_complete="off",
        aria_label="New team",
        **props,
    )
    return Block.create(form, class_name="sa-roster-form")
