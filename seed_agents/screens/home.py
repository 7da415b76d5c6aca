"""The index and an agent's page."""

from typing import Any

import reflex as rx

from seed_agents.screens.dialogs import ollama_offer
from seed_agents.state import routes
from seed_agents.state.create_agent import CreateAgentState
from seed_agents.state.home import HomeState
from seed_agents.state.identity import Identity
from seed_agents.state.providers import KINDS, ProvidersState
from seed_agents.state.sending import NewChatState
from seed_agents.state.sidebar import SidebarState
from seed_agents_ui import forms
from seed_agents_ui.agents.avatar import agent_avatar
from seed_agents_ui.composer import composer
from seed_agents_ui.providers import provider_picker
from seed_agents_ui.servers import server_health
from seed_agents_ui.sessions import session_list
from seed_agents_ui.shell import empty_state, page_header


def index_screen() -> rx.Component:
    greeting = rx.heading("What shall we work on?", as_="h2", size="6", align="center")
    create = rx.button(
        rx.icon("plus", size=14), "Create agent", size="1", variant="soft", on_click=CreateAgentState.open
    )
    return _page(
        [rx.el.h1("Agents", class_name="sa-page-title"), rx.spacer(), _servers_menu(), create],
        rx.fragment(
            greeting, _new_chat("index", _agent_picker()), _sessions("Recent chats", show_agent=True)
        ),
    )


def agent_screen() -> rx.Component:
    agent = HomeState.agent
    title = rx.fragment(
        agent_avatar(agent.name, agent.color),
        rx.el.h1(agent.name, class_name="sa-page-title"),
        rx.badge(rx.text(agent.model, truncate=True), color_scheme="gray", flex_shrink="1", min_width="0"),
    )
    greeting = rx.vstack(
        agent_avatar(agent.name, agent.color, 44),
        rx.heading(agent.name, as_="h2", size="6", align="center"),
        align="center",
    )
    return _page(
        [rx.cond(_stage() == "ready", title)],
        rx.fragment(greeting, _new_chat(agent.href), _sessions("Chats", show_agent=False)),
    )


def _new_chat(place: Any, *controls: rx.Component) -> rx.Component:
    agent = HomeState.agent
    return composer(
        *controls,
        conversation=f"{Identity.account_id} {place}",
        receipts=NewChatState.receipts,
        on_send=lambda message: NewChatState.start(message, agent.server_url, agent.id),
        placeholder=f"Message {agent.name}…",
        show_sending=True,
        auto_focus=True,
    )


def _agent_picker() -> rx.Component:
    options = rx.foreach(SidebarState.agents, lambda agent: rx.el.option(agent.name, value=agent.href))
    picker = forms.select(
        options, value=HomeState.agent.href, on_change=HomeState.choose_agent, aria_label="Agent", quiet=True
    )
    return rx.cond(SidebarState.agents.length() > 1, picker)


def _stage() -> rx.Var[str]:
    is_this_page = HomeState.shown_id == HomeState.router.url.path.split("/")[-1]
    return rx.cond(is_this_page, HomeState.stage, "loading").to(str)


def _page(header: list[rx.Component], ready: rx.Component) -> rx.Component:
    home = rx.link("Back to all chats", href=routes.INDEX, size="2")
    body = rx.match(
        _stage(),
        ("ready", rx.fragment(forms.problem_note(HomeState.problem), ready)),
        ("no_provider", _first_run()),
        ("no_agent", _no_agent()),
        (
            "unavailable",
            empty_state(
                "cloud-off", "Nothing to show", HomeState.problem, rx.cond(SidebarState.agents, home)
            ),
        ),
        rx.vstack(
            *(rx.skeleton(height=height, width="100%") for height in ("96px", "20px", "20px")),
            aria_label="Loading",
            role="status",
            spacing="4",
        ),
    )
    return rx.fragment(
        page_header(*header),
        rx.el.div(rx.el.div(body, class_name="sa-page-column"), class_name="sa-page-scroll"),
    )


def _first_run() -> rx.Component:
    return rx.vstack(
        rx.heading("Connect a model to begin", as_="h2", size="6"),
        rx.text(
            "Choose where your agents do their thinking. An Assistant will be ready as soon as you do, "
            "and you can add more providers later.",
            color_scheme="gray",
            size="3",
            margin_bottom="var(--space-3)",
        ),
        forms.problem_note(HomeState.problem),
        ollama_offer(),
        provider_picker(list(KINDS.values()), on_choose=lambda kind: ProvidersState.open_to_add("", kind)),
        on_mount=ProvidersState.look_for_ollama,
        align="stretch",
        width="100%",
        max_width="560px",
        margin="0 auto",
    )


def _no_agent() -> rx.Component:
    create = rx.button("Create agent", on_click=CreateAgentState.open)
    return empty_state(
        "bot", "No agents yet", "Give one a name, a model and instructions, and then chat with it.", create
    )


def _sessions(title: str, *, show_agent: bool) -> rx.Component:
    empty = rx.text(
        "No chats yet. Send a message above to start one.", color_scheme="gray", margin_top="var(--space-2)"
    )
    more = forms.quiet_button(
        "Load more", on_click=HomeState.load_more, loading=HomeState.loading_more, align_self="center"
    )
    return rx.el.section(
        rx.heading(title, as_="h2", size="2", weight="medium", color_scheme="gray"),
        rx.cond(
            HomeState.sessions,
            session_list(HomeState.sessions, show_agent=show_agent),
            rx.cond(HomeState.sessions_loaded, empty, rx.skeleton(height="20px")),
        ),
        rx.cond(HomeState.has_more, more),
        aria_label=title,
        display="flex",
        flex_direction="column",
        gap="var(--space-2)",
    )


def _servers_menu() -> rx.Component:
    def entry(server: Any) -> rx.Component:
        return rx.fragment(
            rx.flex(
                rx.text(server.label, truncate=True),
                server_health(server),
                justify="between",
                align="center",
                gap="12px",
                padding="6px 12px",
                font_size="var(--font-size-1)",
                color="var(--gray-11)",
            ),
            rx.menu.item("Model providers", on_select=ProvidersState.open(server.url)),
        )

    return rx.menu.root(
        rx.menu.trigger(forms.quiet_button(rx.icon("server", size=14), "Servers", size="1")),
        rx.menu.content(
            rx.foreach(SidebarState.servers, entry), align="end", variant="soft", min_width="220px"
        ),
    )
