"""The site's sidebar, around any page."""

from typing import Any

import reflex as rx

from seed_agents.screens.dialogs import dialogs
from seed_agents.screens.palette import site_palette
from seed_agents.screens.projects import switcher
from seed_agents.screens.servers import unless_server_is_unlisted
from seed_agents.screens.sign_in import account_menu, signed_in_only, with_names_from_page_server
from seed_agents.state import routes
from seed_agents.state.create_agent import CreateAgentState
from seed_agents.state.long_lists import rows_var
from seed_agents.state.providers import ProvidersState
from seed_agents.state.session import SessionState
from seed_agents.state.sidebar import SidebarState
from seed_agents_ui import forms
from seed_agents_ui import sidebar as parts
from seed_agents_ui.agents.avatar import agent_avatar
from seed_agents_ui.browser import DESTINATION
from seed_agents_ui.buttons import icon_button
from seed_agents_ui.commands import command, opens
from seed_agents_ui.dock import dock_toggle
from seed_agents_ui.palette import key_hint
from seed_agents_ui.sessions import status_dot
from seed_agents_ui.shell import page_header, shell
from seed_agents_ui.title_mark import chat_watch

_PATH = DESTINATION["pathname"]
_servers: Any = SidebarState.servers
_MAY_CREATE = (_servers.length() == 0) | _servers.pluck("admits").contains(True)


def frame(content: rx.Component) -> rx.Component:
    page = unless_server_is_unlisted(with_names_from_page_server(content), header=page_header())
    return signed_in_only(rx.fragment(shell(_sidebar(), page), dialogs(), site_palette(), _chat_watch()))


def _chat_watch() -> rx.Component:
    # The state goes on describing the last chat after its page is left.
    progress = SessionState.progress
    is_open = (progress.id != "") & _PATH.contains(progress.id.to(str))
    return chat_watch(rows_var(SidebarState, "chats"), open_chat=rx.cond(is_open, progress, None))


def _sidebar() -> rx.Component:
    create = icon_button(
        "plus",
        "New agent",
        **forms.opens(CreateAgentState.open_on("")),
        **command("New agent", "Actions", "create"),
    )
    more = parts.sidebar_button(
        rx.icon("search", size=16),
        f"{SidebarState.more_agents} more…",
        data_leaves="",
        **opens("agents"),
    )
    jump = parts.sidebar_button(
        rx.icon("command", size=16),
        "Jump to…",
        key_hint("Command palette"),
        data_leaves="",
        aria_haspopup="dialog",
        **command("Command palette"),
        **opens("all"),
    )
    return parts.sidebar(
        head=[
            parts.sidebar_link(
                rx.icon("sprout", size=16, stroke="var(--accent-11)"),
                rx.text.strong("Seed Agents"),
                href=routes.INDEX,
            ),
            parts.sidebar_link(
                rx.icon("square-pen", size=16),
                "New chat",
                href=routes.INDEX,
                **command("New chat", "Actions", "home"),
            ),
            jump,
            parts.sidebar_link(
                rx.icon("text-search", size=16),
                "Search",
                href=routes.SEARCH,
                current=_PATH == routes.SEARCH,
                **command("Search messages", "Go to", "find"),
            ),
            parts.sidebar_link(
                rx.icon("network", size=16),
                "Teams and subagents",
                href=routes.AGENTS,
                current=_PATH == routes.AGENTS,
                **command("Teams and subagents", "Go to", "roles"),
            ),
            switcher(),
        ],
        sections=[
            parts.sidebar_section(
                "Agents",
                _listed(SidebarState.agents, _agent, "Your agents will be listed here."),
                rx.cond(SidebarState.more_agents, more),
                action=rx.cond(_MAY_CREATE, create),
            ),
            parts.sidebar_section(
                "Chats", _listed(rows_var(SidebarState, "chats"), _chat, "Your chats will be listed here.")
            ),
        ],
        foot=[
            _panel_toggle("sa-sidebar-item", **command("Assistant panel", "Actions", "toggle open close")),
            parts.sidebar_button(
                rx.icon("plug", size=16),
                "Model providers",
                **forms.opens(ProvidersState.open("")),
                **command("Model providers", "Actions", "api keys"),
            ),
            parts.sidebar_link(
                rx.icon("settings", size=16),
                "Settings",
                href=routes.SETTINGS,
                current=_PATH.startswith(routes.SETTINGS),
                **command("Settings", "Go to"),
            ),
            account_menu(_panel_toggle("sa-account-item")),
        ],
    )


def _panel_toggle(class_name: str, **props: Any) -> rx.Component:
    return dock_toggle(rx.icon("panel-right", size=16), "Assistant panel", class_name=class_name, **props)


def _listed(items: Any, render: Any, when_empty: str) -> rx.Component:
    waiting = rx.match(
        SidebarState.status,
        ("online", parts.sidebar_note(when_empty)),
        ("none", parts.sidebar_note("Add a server in Settings.")),
        ("unreachable", parts.sidebar_note("Waiting for a server to answer.")),
        rx.skeleton(height="16px", margin="8px"),
    )
    return rx.cond(items, rx.foreach(items, render), waiting)


def _agent(agent: Any) -> rx.Component:
    where = rx.cond(agent.has_namesake, parts.sidebar_aside(agent.server_label))
    kind = rx.cond(agent.is_built_in, parts.sidebar_aside("built-in"))
    return _link(agent, agent_avatar(agent.name, agent.color), parts.sidebar_label(agent.name), kind, where)


def _chat(chat: Any) -> rx.Component:
    return _link(chat, parts.sidebar_label(chat.title), status_dot(chat.status))


def _link(item: Any, *children: rx.Component) -> rx.Component:
    return parts.sidebar_link(
        *children, href=item.href, current=item.href.startswith(f"{_PATH}?"), key=item.href
    )
