"""The Settings tab."""

from typing import Any

import reflex as rx

from seed_agents.state import file_urls
from seed_agents.state.agent.move import MoveState
from seed_agents.state.agent.page import AgentState
from seed_agents.state.agent.settings import SettingsState
from seed_agents.state.sidebar import SidebarState
from seed_agents_ui import forms
from seed_agents_ui.agents.files import ExportForm
from seed_agents_ui.agents.model_fields import model_fields
from seed_agents_ui.shell import item, item_list, page_body, section


def settings_tab() -> rx.Component:
    about = rx.cond(
        AgentState.access.can_write,
        "A chat can choose another model for itself, from its header.",
        "Only the agent’s owner and writers can change these.",
    )
    return page_body(
        section("Name and model", about, forms.afresh(SettingsState.stored.agent_id, _form())),
        _export(),
        rx.cond(AgentState.access.is_owner, _ownership()),
    )


def _model_fields(state: Any) -> rx.Component:
    return model_fields(
        state.picker,
        on_provider=state.choose_provider,
        on_model=state.choose_model,
        reasoning_level=SettingsState.stored.reasoning_level,
        thoroughness=SettingsState.stored.thoroughness,
    )


def _form() -> rx.Component:
    can_write, stored = AgentState.access.can_write, SettingsState.stored
    save = rx.flex(
        rx.text(rx.cond(SettingsState.saved, "Saved", ""), role="status", color_scheme="gray"),
        rx.button("Save", type="submit", loading=SettingsState.saving, disabled=SettingsState.picker.loading),
        align="center",
        justify="between",
    )
    name = forms.text_input("name", default_value=stored.name, required=True, dir="auto")
    return rx.el.form(
        rx.el.fieldset(
            forms.field("Name", name),
            _model_fields(SettingsState),
            forms.follow_stored(
                name=stored.name, reasoning_level=stored.reasoning_level, thoroughness=stored.thoroughness
            ),
            forms.problem_note(SettingsState.problem),
            rx.cond(can_write, save),
            disabled=~can_write,
            class_name="sa-fields",
        ),
        on_submit=lambda fields: SettingsState.save(fields, AgentState.ref),
        on_focus=rx.cond(SettingsState.saved, SettingsState.touch, rx.noop()),
        on_mount=SettingsState.offer_models(AgentState.ref),
    )


def _export() -> rx.Component:
    with_memory = forms.checkbox("memory", "With memory", value="yes")
    agent = AgentState.agent
    return section(
        "Export",
        "One file with its prompt, tools and triggers, and none of its keys. Text that looks like a "
        "credential is blanked, but read the file before you publish it.",
        ExportForm.create(
            rx.flex(
                with_memory,
                rx.button("Export agent", type="submit", variant="soft", color_scheme="gray"),
                align="center",
                justify="between",
            ),
            url=file_urls.AGENT,
            server=agent.server_url,
            agent=agent.id,
        ),
    )


def _ownership() -> rx.Component:
    name = AgentState.agent.name
    others = rx.foreach(
        SidebarState.servers,
        lambda server: rx.cond(
            server.url != AgentState.agent.server_url,
            rx.menu.item(server.label, on_select=MoveState.open(server.url, AgentState.agent.id)),
        ),
    )
    has_others = SidebarState.servers.length() > 1
    move = rx.menu.root(
        rx.menu.trigger(forms.quiet_button("Move to…", disabled=~has_others)),
        rx.menu.content(others, align="end", variant="soft"),
        modal=False,
    )
    delete = forms.confirm(
        rx.button("Delete…", variant="soft", color_scheme="red"),
        f"Delete {name}?",
        "Its chats, memory, tools and triggers are removed for good, for everyone it is shared with.",
        "Delete agent",
        SettingsState.delete(AgentState.ref),
    )
    about_moving = rx.cond(
        has_others, "Takes its prompt, memory, tools and triggers along.", "Add another agents server first."
    )
    return section(
        "Move or delete",
        "Only you, as its owner, can do these.",
        item_list(
            item(rx.icon("arrow-right-left", size=16), "Move to another server", about_moving, move),
            item(rx.icon("trash-2", size=16), "Delete this agent", "This cannot be undone.", delete),
        ),
        forms.problem_note(SettingsState.delete_problem),
        _move_dialog(),
    )


def _move_dialog() -> rx.Component:
    moving = MoveState.progress != ""
    keep = forms.checkbox("keep_original", "Keep the original, and leave the copy’s triggers off")
    warning = rx.callout(
        "Chats do not move, and are deleted if the original is. Collaborators, public access, signing keys "
        "and MCP servers stay behind too, and webhooks get new addresses.",
        icon="triangle-alert",
        color_scheme="amber",
        size="1",
    )
    return forms.dialog(
        f"Move {AgentState.agent.name}",
        f"Choose its model on {MoveState.server_label}.",
        forms.dialog_form(
            _model_fields(MoveState),
            warning,
            keep,
            rx.cond(moving, rx.text(f"{MoveState.progress}…", role="status", color_scheme="gray")),
            problem=MoveState.problem,
            buttons=[
                forms.quiet_button("Cancel", on_click=MoveState.close, disabled=moving),
                rx.button(
                    "Move agent",
                    type="submit",
                    loading=moving,
                    disabled=MoveState.picker.loading | (MoveState.picker.provider == ""),
                ),
            ],
            on_submit=lambda fields: MoveState.move(fields, AgentState.ref),
        ),
        is_open=MoveState.agent_id == AgentState.agent.id,
        on_close=MoveState.close,
    )
