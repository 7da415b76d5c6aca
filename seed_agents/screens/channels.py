"""Named agents and the Gateway. A page that shows either has `NAMED_AGENTS_WATCHERS` in its `on_load`."""

import reflex as rx

from seed_agents.protocol.channels import PLATFORM_LABELS
from seed_agents.state import routes
from seed_agents.state.channels.form import BindingFormState
from seed_agents.state.channels.lists import ChannelsState
from seed_agents.state.long_lists import rows_var
from seed_agents_ui import forms
from seed_agents_ui.channels.dialog import bind_dialog
from seed_agents_ui.channels.lists import gateway_list, named_agents
from seed_agents_ui.shell import item_placeholder, page_body, page_header, page_title, section
from seed_agents_ui.tools.lines import nothing_yet

NAMED_AGENTS_WATCHERS = (ChannelsState.watch,)

_ON_BINDINGS = {"on_edit": BindingFormState.edit, "on_unbind": ChannelsState.unbind}


def named_agents_section() -> rx.Component:
    listed = named_agents(
        rows_var(ChannelsState, "agents"),
        on_bind=BindingFormState.open,
        on_delete=ChannelsState.delete_agent,
        **_ON_BINDINGS,
    )
    none = nothing_yet(
        "at-sign",
        "No named agents yet",
        "Tick Named agent when you create one, then bind it to a channel here.",
    )
    return section(
        "Named agents",
        "They answer in Telegram, Discord, Slack or KakaoTalk.",
        _once_read(rx.cond(ChannelsState.agents_now, listed, none)),
        action=_gateway_link("Gateway"),
        id="named-agents",
    )


def gateway_screen() -> rx.Component:
    advice = rx.cond(
        ChannelsState.bindable_now,
        "Bind one, and an agent answers what is written there.",
        "Create an agent first, then bind it to a channel here.",
    )
    listed = rx.cond(
        ChannelsState.bindings,
        gateway_list(ChannelsState.bindings, **_ON_BINDINGS),
        nothing_yet("radio-tower", "No channels yet", advice),
    )
    bind = forms.quiet_button(
        rx.icon("plus", size=16), "Bind channel", **forms.opens(BindingFormState.open(""))
    )
    return rx.fragment(
        page_header(page_title("Gateway")),
        page_body(
            section(
                "Channels",
                "Where your agents answer, and how each connection is doing.",
                _once_read(listed),
                action=rx.cond(ChannelsState.bindable_now, bind),
            ),
            padding_top="var(--space-5)",
        ),
    )


def gateway_section() -> rx.Component:
    """For Settings. It needs no watcher."""
    description = "The Telegram, Discord, Slack and KakaoTalk channels in which your agents answer."
    return section("Chat channels", description, action=_gateway_link("Open Gateway"))


def _gateway_link(label: str) -> rx.Component:
    link = rx.el.a(rx.icon("radio-tower", size=16), label, href=routes.GATEWAY)
    return rx.button(link, as_child=True, variant="soft", color_scheme="gray")


def _once_read(content: rx.Component) -> rx.Component:
    not_offered = nothing_yet(
        "unplug",
        "This server has no chat channels",
        "Named agents and the Gateway need a Seed Agents for Python server. Choose one in Settings.",
    )
    waiting = rx.cond(ChannelsState.unread == "", item_placeholder())
    return rx.fragment(
        forms.problem_note(ChannelsState.unread),
        forms.problem_note(ChannelsState.problem),
        rx.match(ChannelsState.status, ("ready", content), ("not-offered", not_offered), waiting),
        bind_dialog(
            BindingFormState.form,
            agents=rows_var(ChannelsState, "bindable"),
            platforms=PLATFORM_LABELS,
            advice=BindingFormState.advice,
            credentials=BindingFormState.credentials,
            where=BindingFormState.where,
            problem=BindingFormState.problem,
            saving=BindingFormState.saving,
            on_platform=BindingFormState.choose_platform,
            on_check=BindingFormState.check,
            on_save=BindingFormState.save,
            on_close=BindingFormState.close,
        ),
        on_mount=BindingFormState.close,
    )
