"""The header and the tabs. The page's `on_load` includes `AGENT_WATCHERS`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import reflex as rx

from seed_agents.screens import notices
from seed_agents.screens.agent.collaborators import collaborators_tab
from seed_agents.screens.agent.cost import cost_tab
from seed_agents.screens.agent.memory import memory_tab
from seed_agents.screens.agent.prompt import prompt_tab
from seed_agents.screens.agent.sessions import sessions_tab
from seed_agents.screens.agent.settings import settings_tab
from seed_agents.screens.agent.tools import tools_tab
from seed_agents.screens.agent.triggers import triggers_tab
from seed_agents.state import routes
from seed_agents.state.agent.collaborators import CollaboratorsState
from seed_agents.state.agent.cost import CostState
from seed_agents.state.agent.memory import MemoryState
from seed_agents.state.agent.page import AgentState
from seed_agents.state.agent.prompt import PromptState
from seed_agents.state.agent.sessions import AgentSessionsState
from seed_agents.state.agent.settings import SettingsState
from seed_agents.state.agent.tools.tab import ToolsState
from seed_agents.state.agent.triggers.tab import TriggersState
from seed_agents.state.signing.authors import AuthorsState
from seed_agents_ui.agents.avatar import agent_avatar
from seed_agents_ui.browser import DESTINATION
from seed_agents_ui.shell import empty_state, page_body, page_header, page_title, placeholder, tab_bar


@dataclass(frozen=True)
class Tab:
    screen: Callable[[], rx.Component]
    watch: Any


TABS = {
    "sessions": Tab(sessions_tab, AgentSessionsState.watch),
    "triggers": Tab(triggers_tab, TriggersState.watch),
    "memory": Tab(memory_tab, MemoryState.watch),
    "tools": Tab(tools_tab, ToolsState.watch),
    "collaborators": Tab(collaborators_tab, CollaboratorsState.watch),
    "prompt": Tab(prompt_tab, PromptState.watch),
    "cost": Tab(cost_tab, CostState.watch),
    "settings": Tab(settings_tab, SettingsState.watch),
}
AGENT_WATCHERS = [AgentState.watch, AuthorsState.watch, *(tab.watch for tab in TABS.values())]

_role_label = rx.cond(AgentState.access.role == "chatter", "Visitor", AgentState.access.role.title())
_is_current = AgentState.router.url.path.split("/").contains(AgentState.ref["id"]) & AgentState.ref["id"]
_stage = rx.cond(_is_current, AgentState.stage, "loading")
_asked_tab = rx.Var(f'new URLSearchParams({DESTINATION["search"]}).get("tab")').to(str)
# The bar shows a click a round trip before the state knows of it.
_tab = rx.cond(rx.Var.create(list(TABS)).contains(_asked_tab), _asked_tab, AgentState.tab)


def agent_title() -> rx.Var[str]:
    return rx.cond(_stage == "ready", f"{AgentState.agent.name} · {_tab.to(str).title()}", "Agent").to(str)


def agent_screen() -> rx.Component:
    back = notices.chats_link()
    not_ready = rx.match(
        _stage,
        ("unreachable", notices.unreachable(AgentState.problem)),
        ("refused", empty_state("search-x", "This agent cannot be opened", AgentState.problem, back)),
        placeholder(),
    )
    return rx.cond(_stage == "ready", _ready(), rx.fragment(page_header(), page_body(not_ready)))


def _ready() -> rx.Component:
    agent, names = AgentState.agent, [name for name in routes.AGENT_TABS if name in TABS]
    header = page_header(
        agent_avatar(agent.name, agent.color),
        page_title(agent.name, dir="auto"),
        rx.badge(rx.text(agent.model, truncate=True), color_scheme="gray", max_width="40%"),
        rx.spacer(),
        rx.cond(~AgentState.access.is_owner, rx.badge(_role_label, title="Your access")),
        border_bottom="0",
    )
    content = rx.match(
        AgentState.filled,
        *((f"{agent.id} {name}", TABS[name].screen()) for name in names),
        page_body(placeholder()),
    )
    problem = rx.cond(AgentState.problem, AgentState.problem, AgentState.tab_problem)
    return rx.fragment(
        header,
        tab_bar({name: (name.title(), f"{agent.href}&tab={name}") for name in names}, current=_tab),
        notices.retrying(problem),
        rx.cond(AgentState.filled == f"{agent.id} {_tab}", content, page_body(placeholder())),
    )
