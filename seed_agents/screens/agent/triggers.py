"""The Triggers tab."""

from typing import Any

import reflex as rx

from seed_agents.state.agent.page import AgentState
from seed_agents.state.agent.triggers.tab import NEW, TriggersState
from seed_agents.state.identity import Identity
from seed_agents.state.long_lists import rows_var
from seed_agents_ui import forms
from seed_agents_ui.shell import empty_state, page_body, placeholder, section
from seed_agents_ui.tools.lines import nothing_yet
from seed_agents_ui.triggers import firing_history, trigger_form, trigger_list, trigger_switch, webhook_card

_list_url = f"{AgentState.agent.href}&tab=triggers"
_can_write = AgentState.access.can_write
_opened = TriggersState.opened


def triggers_tab() -> rx.Component:
    in_address = TriggersState.router.url.query_parameters.get("trigger", "")
    gone = empty_state("search-x", "This trigger cannot be opened", "It may have been deleted.", _back())
    content = rx.match(
        TriggersState.asked_for,
        ("", _list()),
        (NEW, rx.cond(_can_write, _new(), _list())),
        rx.cond(_opened.id, _one(), gone),
    )
    return page_body(
        forms.problem_note(TriggersState.problem),
        rx.cond(TriggersState.asked_for == in_address, content, placeholder()),
        gap="var(--space-5)",
    )


def _switch(trigger_id: Any, enabled: Any) -> Any:
    return TriggersState.switch(trigger_id, enabled, AgentState.ref)


def _list() -> rx.Component:
    link = rx.el.a(rx.icon("plus", size=16), "New trigger", href=f"{_list_url}&trigger={NEW}")
    new = rx.button(link, as_child=True, variant="soft", color_scheme="gray")
    nothing = rx.cond(
        _can_write,
        "Add one here, or ask the agent in a chat: “Every weekday at 9, check my list.”",
        "This agent works only when someone writes to it.",
    )
    return section(
        "Triggers",
        "They set the agent to work on a schedule, or when something happens.",
        rx.cond(
            rows_var(TriggersState, "rows"),
            trigger_list(rows_var(TriggersState, "rows"), on_switch=_switch, read_only=~_can_write),
            nothing_yet("zap", "No triggers yet", nothing),
        ),
        action=rx.cond(_can_write, new),
    )


def _back() -> rx.Component:
    return rx.link(
        rx.icon("arrow-left", size=16),
        "All triggers",
        href=_list_url,
        size="2",
        display="flex",
        align_items="center",
        gap="var(--space-1)",
        width="fit-content",
    )


def _form(*buttons: rx.Component, submit: str) -> rx.Component:
    return trigger_form(
        TriggersState.draft,
        *buttons,
        rx.button(submit, type="submit", aria_busy=TriggersState.saving),
        offer=TriggersState.offer,
        preview=TriggersState.preview,
        problem=TriggersState.form_problem,
        saves=TriggersState.saves,
        read_only=~_can_write,
        on_schedule=TriggersState.preview_schedule,
        on_save=lambda values, changed: TriggersState.save(
            values, changed, TriggersState.asked_for, AgentState.ref
        ),
        draft_key=f"{Identity.account_id} {AgentState.agent.id} trigger {TriggersState.asked_for}",
        key=TriggersState.asked_for,
    )


def _new() -> rx.Component:
    return rx.fragment(
        _back(), section("New trigger", "It is on as soon as you create it.", _form(submit="Create"))
    )


def _one() -> rx.Component:
    delete = forms.confirm(
        rx.button("Delete", type="button", variant="soft", color_scheme="red"),
        f"Delete “{_opened.name}”?",
        "Its history goes too, and any script that it is running stops. The chats that it started stay.",
        "Delete trigger",
        TriggersState.remove(_opened.id, AgentState.ref),
    )
    history = rx.cond(
        TriggersState.firings,
        firing_history(
            TriggersState.firings,
            on_stop=lambda run_id: TriggersState.stop(run_id, AgentState.ref),
            on_decide=lambda run_id, approval_id, approve: TriggersState.decide(
                run_id, approval_id, approve, AgentState.ref
            ),
            on_signal=lambda run_id, signal, payload: TriggersState.signal(
                run_id, signal, payload, AgentState.ref
            ),
        ),
        nothing_yet("history", "No firings to show", "Each one is listed here as it happens."),
    )
    about_history = rx.cond(
        AgentState.access.protocol == 1,
        "This server is too old to list firings, so these are the chats that it started.",
        "The latest firings, newest first.",
    )
    return rx.fragment(
        _back(),
        section(
            _opened.name,
            _opened.summary,
            forms.problem_note(rx.cond(_opened.last_error, f"Last error: {_opened.last_error}", "")),
            rx.cond(TriggersState.webhook.note, webhook_card(TriggersState.webhook)),
            _form(delete, submit="Save"),
            action=trigger_switch(_opened, _switch, ~_can_write),
            overflow_wrap="anywhere",
        ),
        section("History", about_history, forms.problem_note(TriggersState.run_problem), history),
    )
