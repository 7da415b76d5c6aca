"""Definitions as cards, and the form that makes one from a sentence."""

from typing import Any

import reflex as rx
from reflex.vars import VarData

from seed_agents_ui import forms
from seed_agents_ui.agents.avatar import agent_avatar
from seed_agents_ui.browser import module
from seed_agents_ui.teams.parts import Block, model_chip, model_select, reset_form, tag

# Reflex's own `enter_key_submit` also takes the Enter that accepts an input method's candidate.
_SUBMIT_ON_ENTER = rx.Var("submitOnEnter", _var_data=VarData(imports={module("keys.ts"): "submitOnEnter"}))


def definition_form(*, busy: Any, problem: Any, created: Any, draft_key: Any, on_create: Any) -> rx.Component:
    """`on_create` gets `purpose`, `named` and `handle`. A new `created` empties the form."""
    purpose = forms.text_input(
        "purpose",
        aria_label="What the agent is for",
        placeholder="What is it for? One sentence will do.",
        required=True,
        read_only=busy,
    )
    named = rx.el.div(
        forms.checkbox("named", "Named agent"),
        forms.text_input("handle", aria_label="Name", placeholder="Its name, such as release-bot"),
        rx.el.span("for chat channels", class_name="sa-hint"),
        class_name="sa-named",
    )
    form = rx.el.form(
        rx.el.div(purpose, rx.button("Create agent", type="submit", loading=busy), class_name="sa-inline"),
        named,
        forms.problem_note(problem),
        forms.draft(draft_key, "purpose"),
        reset_form(created),
        on_submit=on_create,
        auto_complete="off",
        aria_label="Create agent",
    )
    return Block.create(form, class_name="sa-roster-form")


def definition_cards(
    definitions: Any,
    *,
    models: Any,
    can_assign: Any,
    draft_key: Any,
    on_spawn: Any,
    on_assign: Any,
    on_delete: Any,
) -> rx.Component:
    """`on_spawn` gets `definition` and `task`; `on_assign` an id and one of `models`; `on_delete` an id."""

    def card(each: Any) -> rx.Component:
        picker = model_select(
            models,
            value=each.assignment,
            on_change=lambda model: on_assign(each.id, model),
            aria_label=f"Model of {each.title}",
            quiet=True,
        )
        started = rx.el.p(
            tag(each.spawned_state, each.spawned_state),
            rx.link("Open its chat", href=each.spawned_href),
            role="status",
            class_name="sa-spawned",
        )
        return rx.el.article(
            _heading(each, on_delete),
            rx.el.p(each.description, title=each.description, dir="auto", class_name="sa-purpose"),
            rx.el.div(
                rx.cond(can_assign, picker),
                model_chip(each.model),
                rx.el.small(each.reach, title=each.tools),
                class_name="sa-runs-with",
            ),
            _task_box(each, draft_key, on_spawn),
            rx.cond(each.problem, forms.problem_note(each.problem), rx.cond(each.spawned_href, started)),
            aria_label=each.title,
            key=each.id,
        )

    return Block.create(rx.foreach(definitions, card), class_name="sa-definitions")


def _heading(each: Any, on_delete: Any) -> rx.Component:
    title = rx.el.bdi(each.title, title=each.name)
    delete = forms.confirm_button(
        "trash-2",
        "Delete",
        each.title,
        "Its chats, memory and triggers go with it. This cannot be undone.",
        on_delete(each.id),
    )
    return rx.el.header(
        agent_avatar(each.title, each.color, 22),
        rx.el.h3(rx.cond(each.href, rx.link(title, href=each.href), title)),
        rx.cond(each.badge, tag(each.badge, rx.cond(each.href, "accent", "gray"))),
        rx.cond(each.href, delete),
    )


def _task_box(each: Any, draft_key: Any, on_spawn: Any) -> rx.Component:
    task = rx.el.textarea(
        name="task",
        rows=1,
        placeholder="Give it a task…",
        aria_label=f"Task for {each.title}",
        required=True,
        custom_attrs={"onKeyDown": _SUBMIT_ON_ENTER},
        class_name="sa-control",
    )
    return rx.el.form(
        rx.el.input(type="hidden", name="definition", value=each.id),
        task,
        rx.button("Spawn", type="submit", variant="soft", loading=each.spawning),
        forms.draft(f"{draft_key} {each.id}", "task"),
        reset_form(each.spawned_href),
        on_submit=on_spawn,
        class_name="sa-inline",
    )
