"""The header line of a chat."""

from typing import Any

import reflex as rx

from seed_agents.screens.forks import forks_link
from seed_agents.screens.runs import context_badge
from seed_agents.state.row_info import RowInfoState
from seed_agents.state.session import SessionState
from seed_agents.state.session_settings import SessionSettingsState
from seed_agents_ui import forms
from seed_agents_ui.browser import ORIGIN
from seed_agents_ui.buttons import icon_button, icon_link
from seed_agents_ui.clipboard import copy_text
from seed_agents_ui.commands import MenuCommand, command, unseen_command
from seed_agents_ui.forms import problem_note, question
from seed_agents_ui.session_badges import setting_badge, setting_field, trigger_badge
from seed_agents_ui.session_page import session_header


def chat_header() -> rx.Component:
    heading = SessionState.heading
    new_chat = icon_link(
        "square-pen",
        "New chat",
        href=heading.agent_href,
        class_name="sa-icon-button sa-session-new",
        **command("New chat with this agent", "This chat"),
    )
    prompt = icon_button(
        "scroll-text",
        "System prompt",
        **forms.opens(RowInfoState.show_prompt),
        **command("Show system prompt", "This chat"),
    )
    cost = unseen_command(
        "circle-dollar-sign", "Cost of this agent", "This chat", "price usage tokens", href=heading.cost_href
    )
    return titled_header(
        trigger_badge(heading.trigger),
        context_badge(),
        *_settings(),
        prompt,
        rx.cond(heading.can_chat, new_chat),
        rx.cond(heading.cost_href, cost),
        chat_menu(rx.Var("(location.pathname + location.search)").to(str)),
        back_href=heading.agent_href,
    )


def titled_header(*actions: rx.Component, back_href: Any, **props: Any) -> rx.Component:
    heading = SessionState.heading
    return session_header(
        forks_link(),
        *actions,
        agent_name=heading.agent_name,
        agent_href=back_href,
        title=heading.title,
        parent_href=heading.parent_href,
        read_only=~heading.can_write,
        on_rename=lambda title: SessionState.rename(title, SessionState.session),
        **props,
    )


def _settings() -> list[rx.Component]:
    shown, picker = SessionState.settings, SessionSettingsState
    model = setting_badge(
        "cpu",
        "Model",
        shown.model_badge,
        setting_field("List the models of", picker.provider, lambda name: picker.list_models(True, name)),
        setting_field("Model", picker.model, picker.choose_model),
        setting_field("Reasoning", picker.reasoning, picker.choose_reasoning),
        problem_note(picker.problem),
        on_open_change=lambda is_open: picker.list_models(is_open, ""),
        command_name="Model of this chat",
    )
    thoroughness = setting_badge(
        "gauge",
        "Thoroughness",
        shown.thoroughness_badge,
        setting_field("Thoroughness", shown.thoroughness, picker.choose_thoroughness),
        problem_note(picker.problem),
        on_open_change=picker.list_models(False, ""),
        command_name="Thoroughness of this chat",
    )
    return [model, thoroughness]


def chat_menu(path: Any) -> rx.Component:
    """`path` is the chat's on the site."""
    trigger = icon_button("ellipsis", "Chat menu")
    copy_url = copy_text(ORIGIN + path)
    delete, can_write = SessionState.ask_to_delete(True), SessionState.heading.can_write
    commands = [
        MenuCommand("link", "Copy URL", "Copy link to chat", copy_url, "url share"),
        *map(_export, ("Markdown", "JSON")),
        MenuCommand("trash-2", "Delete", "Delete chat", delete, "remove", when=can_write, color="red"),
    ]
    menu = rx.menu.root(
        rx.menu.trigger(trigger),
        rx.menu.content(*(each.item() for each in commands), align="end", variant="soft"),
        modal=False,
    )
    return rx.fragment(menu, *(each.unseen("This chat") for each in commands), _delete_dialog())


def _export(form: str) -> MenuCommand:
    save = rx.download(rx.Var.create(f"{SessionState.heading.export_href}&format={form.lower()}"))
    return MenuCommand("download", f"Export as {form}", f"Export chat as {form}", save, "download save")


def _delete_dialog() -> rx.Component:
    return question(
        "Delete this chat?",
        "Its messages are removed for good. The agent and its memory stay.",
        "Delete chat",
        is_open=SessionState.asking_to_delete,
        on_confirm=SessionState.delete(SessionState.session),
        on_cancel=SessionState.ask_to_delete(False),
    )
