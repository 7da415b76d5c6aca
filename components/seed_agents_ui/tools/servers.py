"""MCP servers, each opening to its tools, and the dialog that adds one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import reflex as rx

from seed_agents_ui import forms
from seed_agents_ui.buttons import icon_button
from seed_agents_ui.shell import item_list
from seed_agents_ui.tools.lines import Line, chip, controls, help_note, titled
from seed_agents_ui.tools.views import McpForm, McpServerView, RemoteToolView


@dataclass(frozen=True)
class ServerEvents:
    """Each receives a server's name, but `on_tool` a tool's `function`. `on_enable` also gets a bool."""

    on_enable: Any
    on_open: Any
    on_tool: Any
    on_refresh: Any
    on_edit: Any
    on_remove: Any


def mcp_servers(
    servers: rx.Var[Sequence[McpServerView]],
    events: ServerEvents,
    *,
    enabled: Any,
    refreshing: Any,
    opened: Any,
    opened_tools: rx.Var[Sequence[RemoteToolView]],
    is_owner: Any,
    can_write: Any,
) -> rx.Component:
    """`enabled` and `refreshing` are lists of names. Only the `opened` server's tools are needed."""

    def row(server: Any) -> rx.Component:
        name, is_open = server.name, opened == server.name
        checkbox = rx.checkbox(
            checked=enabled.contains(name),
            on_change=lambda on: events.on_enable(name, on),
            disabled=~is_owner,
            aria_label=f"Use {name} with this agent",
        )
        chips = (
            rx.cond(server.caveat.chip, chip(server.caveat.chip, "red"), chip(server.tool_count)),
            rx.cond(server.has_auth, rx.badge(rx.icon("key-round", size=12), "Auth", color_scheme="gray")),
        )
        opener = rx.el.button(
            rx.el.strong(titled(rx.el.span(name), *chips, rx.icon("chevron-right", size=14))),
            rx.el.small(server.detail),
            type="button",
            aria_expanded=is_open,
            on_click=events.on_open(name),
            class_name="sa-item-text",
        )
        owners = _owners_controls(server, events, refreshing.contains(name))
        buttons = rx.cond(
            is_owner, rx.cond(server.is_saved, owners), rx.cond(can_write, _turn_off(name, events))
        )
        return Line.create(
            rx.el.div(checkbox, opener, buttons, class_name="sa-item"),
            help_note(server.caveat.help, "red"),
            rx.cond(is_open, _tools(opened_tools, events.on_tool)),
            role="group",
            aria_label=name,
            key=name,
        )

    return item_list(rx.foreach(servers, row))


def _owners_controls(server: Any, events: ServerEvents, is_refreshing: Any) -> rx.Component:
    name = server.name
    return controls(
        icon_button(
            "refresh-cw", f"Refresh {name}", on_click=events.on_refresh(name), aria_busy=is_refreshing
        ),
        rx.cond(server.editable, icon_button("pencil", f"Edit {name}", **forms.opens(events.on_edit(name)))),
        forms.confirm_button(
            "trash-2",
            "Remove",
            name,
            "All your agents lose its tools, and its saved token is deleted.",
            events.on_remove(name),
        ),
    )


def _turn_off(name: Any, events: ServerEvents) -> rx.Component:
    return forms.confirm(
        forms.quiet_button("Turn off", size="1", aria_label=f"Turn off {name}"),
        f"Turn off {name}?",
        "This agent loses its tools, and only the owner can turn it on again.",
        "Turn off",
        events.on_enable(name, False),
    )


def _tools(tools: Any, on_tool: Any) -> rx.Component:
    def line(tool: Any) -> rx.Component:
        words = rx.el.code(tool.name), rx.el.small(tool.summary)
        return rx.el.li(
            rx.el.button(*words, type="button", **forms.opens(on_tool(tool.function))), key=tool.function
        )

    return rx.cond(
        tools,
        rx.el.ul(rx.foreach(tools, line), class_name="sa-remote-tools"),
        help_note("No tools have been found on it.", "gray"),
    )


def mcp_dialog(
    form: rx.Var[McpForm],
    *,
    is_open: Any,
    suggested_name: Any,
    name_note: Any,
    problem: Any,
    saving: Any,
    on_url: Any,
    on_name: Any,
    on_save: Any,
    on_close: Any,
    **props: Any,
) -> rx.Component:
    """`on_save` receives `url`, `name`, `token`, `transport` and `header`. The token goes nowhere else."""
    shown = form.to(McpForm)
    url = forms.text_input(
        "url",
        default_value=shown.url,
        placeholder="https://mcp.example.com/mcp",
        input_mode="url",
        required=True,
        auto_focus=True,
        on_change=on_url.debounce(150),
    )
    name = forms.text_input("name", placeholder=suggested_name, on_change=on_name.debounce(150))
    token = forms.text_input("token", type="password", auto_complete="new-password", placeholder="Optional")
    token_hint = rx.cond(
        shown.has_auth,
        "Enter it again, or leave it empty to send none: a saved value cannot be read back.",
        "Stored encrypted, and never shown again. A bare token is sent as “Bearer <token>”.",
    )
    transport = forms.select(
        rx.el.option("Automatic", value=""),
        rx.el.option("Streamable HTTP", value="http"),
        rx.el.option("SSE", value="sse"),
        name="transport",
    )
    header = forms.text_input("header", default_value=shown.header, placeholder="Authorization")
    advanced = rx.el.details(
        rx.el.summary(rx.icon("chevron-right", size=14), "Advanced"),
        rx.el.div(
            forms.field("Transport", transport), forms.field("Header name", header), class_name="sa-field-row"
        ),
    )
    return forms.dialog(
        rx.cond(shown.saved_name, f"Edit {shown.saved_name}", "Add an MCP server"),
        "Add only servers that you trust: the agent reads what they say, and sends them what it chooses.",
        forms.dialog_form(
            forms.field("URL", url),
            rx.cond(shown.saved_name == "", forms.field("Name", name, name_note)),
            forms.field("Authorization", token, token_hint),
            Line.create(advanced, class_name="sa-tool-advanced"),
            problem=problem,
            buttons=[
                forms.quiet_button(rx.cond(shown.saved_name, "Close", "Cancel"), on_click=on_close),
                rx.button("Connect", type="submit", loading=saving),
            ],
            on_submit=on_save,
        ),
        is_open=is_open,
        on_close=on_close,
        **props,
    )
