"""The Tools tab."""

from typing import Any

import reflex as rx

from seed_agents.protocol.tools.verbs import WRITE
from seed_agents.state.agent.page import AgentState
from seed_agents.state.agent.tools.editor import ToolEditorState
from seed_agents.state.agent.tools.grants import SWITCHES
from seed_agents.state.agent.tools.inventory import MCP_PROTOCOL
from seed_agents.state.agent.tools.mcp_form import McpFormState
from seed_agents.state.agent.tools.tab import ToolsState
from seed_agents.state.signing.accounts import AccountsState
from seed_agents.state.signing.authors import AuthorsState
from seed_agents_ui import forms
from seed_agents_ui.identities import author_as
from seed_agents_ui.shell import item_list, page_body, section
from seed_agents_ui.tools.asking import ask_first_list
from seed_agents_ui.tools.custom import custom_tools, tool_editor
from seed_agents_ui.tools.grants import grant_row
from seed_agents_ui.tools.lines import contract_dialog, nothing_yet
from seed_agents_ui.tools.servers import ServerEvents, mcp_dialog, mcp_servers
from seed_agents_ui.tools.views import GrantView

_ref, _access = AgentState.ref, AgentState.access
_has_mcp = _access.protocol.to(int) >= MCP_PROTOCOL


def tools_tab() -> rx.Component:
    return page_body(
        _grants(),
        _custom(),
        _servers(),
        rx.cond(ToolsState.ask_groups, _asking()),
        contract_dialog(ToolsState.contract, on_close=ToolsState.close_contract),
        rx.cond(ToolEditorState.agent_id == _ref["id"], _editor()),
        _mcp_dialog(),
    )


def _problem(where: str) -> rx.Component:
    return forms.problem_note(ToolsState.problems[where])


def _add(label: str, **props: Any) -> rx.Component:
    return forms.quiet_button(rx.icon("plus", size=16), label, **props)


def _grants() -> rx.Component:
    def row(grant: GrantView) -> rx.Component:
        return grant_row(
            grant,
            *([_authors()] if grant.name == "publish" else []),
            granted=ToolsState.granted.contains(grant.name),
            caveat=ToolsState.caveats[grant.name],
            read_only=~_access.can_write,
            on_change=lambda on: ToolsState.set_grant(grant.name, on, _ref),
            # Publishing is not a tool of its own: it opens more addresses to `write`.
            on_info=ToolsState.show_contract(WRITE.name if grant.name == "publish" else grant.name),
        )

    description = "What the agent may do besides reading, keeping its memory and delegating."
    return section("Built-in tools", description, _problem("grants"), item_list(*map(row, SWITCHES)))


def _authors() -> rx.Component:
    authors = author_as(
        AuthorsState.granted,
        others=AuthorsState.others,
        is_owner=_access.is_owner,
        problem=AuthorsState.problem,
        on_grant=lambda name: AuthorsState.set_granted(name, True, _ref),
        on_revoke=lambda name: AuthorsState.set_granted(name, False, _ref),
        on_new=AccountsState.open_to_grant(_ref, AgentState.agent.name),
    )
    return rx.cond(ToolsState.granted.contains("publish") & (AuthorsState.agent_id == _ref["id"]), authors)


def _custom() -> rx.Component:
    return section(
        "Custom tools",
        "Functions that this agent can call in any chat.",
        _problem("custom"),
        custom_tools(
            ToolsState.custom,
            can_write=_access.can_write,
            on_info=ToolsState.show_contract,
            on_edit=ToolEditorState.open,
            on_delete=lambda name: ToolsState.delete_tool(name, _ref),
        ),
        action=rx.cond(_access.can_write, _add("New tool", **forms.opens(ToolEditorState.open("")))),
    )


def _servers() -> rx.Component:
    events = ServerEvents(
        on_enable=lambda name, on: ToolsState.set_server(name, on, _ref),
        on_open=ToolsState.open_server,
        on_tool=ToolsState.show_remote_contract,
        on_refresh=lambda name: ToolsState.refresh_server(name, _ref),
        on_edit=McpFormState.open,
        on_remove=lambda name: ToolsState.remove_server(name, _ref),
    )
    listing = mcp_servers(
        ToolsState.servers,
        events,
        enabled=ToolsState.enabled,
        refreshing=ToolsState.refreshing,
        opened=ToolsState.opened,
        opened_tools=ToolsState.opened_tools,
        is_owner=_access.is_owner,
        can_write=_access.can_write,
    )
    advice = rx.cond(
        _access.is_owner,
        "Add one by its URL to give this agent its tools.",
        "Only the agent’s owner can add one.",
    )
    too_old = "This agents server speaks protocol 1, which has no MCP. Update it, or move the agent."
    none = rx.cond(
        _has_mcp,
        nothing_yet("plug", "No MCP servers yet", advice),
        nothing_yet("unplug", "MCP is not available", too_old),
    )
    return section(
        "MCP servers",
        rx.cond(_access.is_owner, "Tick those that this agent may use.", "Those that this agent may use."),
        _problem("servers"),
        rx.cond(ToolsState.servers, listing, none),
        action=rx.cond(
            _access.is_owner, _add("Add server", **forms.opens(McpFormState.open("")), disabled=~_has_mcp)
        ),
    )


def _asking() -> rx.Component:
    return section(
        "Ask first",
        "The agent waits for Approve or Deny before each use of what you tick, and so do its subagents.",
        _problem("asking"),
        ask_first_list(
            ToolsState.ask_groups,
            asking=ToolsState.asking,
            in_channels=ToolsState.asks_in_channels,
            read_only=~_access.can_write,
            on_tool=lambda name, on: ToolsState.set_asking(name, on, _ref),
            on_channels=lambda on: ToolsState.set_asking_in_channels(on, _ref),
        ),
    )


def _editor() -> rx.Component:
    return tool_editor(
        ToolEditorState.form,
        problem=ToolEditorState.problem,
        saving=ToolEditorState.saving,
        on_save=lambda fields: ToolEditorState.save(fields, _ref),
        on_close=ToolEditorState.close,
    )


def _mcp_dialog() -> rx.Component:
    name = McpFormState.typed_name | McpFormState.suggested_name
    return mcp_dialog(
        McpFormState.form,
        is_open=McpFormState.agent_id == _ref["id"],
        suggested_name=McpFormState.suggested_name,
        name_note=rx.cond(
            name, f"Saved as {name}. Its tools’ names start with that.", "Suggested from the URL."
        ),
        problem=McpFormState.problem,
        saving=McpFormState.saving,
        on_url=McpFormState.type_url,
        on_name=McpFormState.type_name,
        on_save=lambda fields: McpFormState.save(fields, _ref),
        on_close=McpFormState.close,
    )
