"""The index."""

from typing import Any

import reflex as rx

from seed_agents.screens.chats import NO_CHATS_YET, chats_section, new_chat
from seed_agents.screens.dialogs import ollama_offer
from seed_agents.screens.invites import invites_section
from seed_agents.state.create_agent import CreateAgentState
from seed_agents.state.home import HomeState
from seed_agents.state.providers import KINDS, ProvidersState
from seed_agents.state.sidebar import SidebarState
from seed_agents_ui import forms
from seed_agents_ui.providers import provider_picker
from seed_agents_ui.servers import server_health
from seed_agents_ui.shell import empty_state, page_body, page_header, placeholder


def index_screen() -> rx.Component:
    greeting = rx.heading("What shall we work on?", as_="h2", size="6", align="center")
    create = rx.button(
        rx.icon("plus", size=14), "Create agent", size="1", variant="soft", on_click=CreateAgentState.open
    )
    return _page(
        [rx.el.h1("Agents", class_name="sa-page-title"), rx.spacer(), _servers_menu(), create],
        rx.fragment(
            rx.cond(
                HomeState.agent.id,
                rx.fragment(greeting, new_chat(HomeState.agent, "index", _agent_picker())),
                _no_agent(
                    "No agent to chat with", "You can only read those shared with you. Make one of your own."
                ),
            ),
            chats_section(
                "Recent chats",
                HomeState.sessions,
                has_more=HomeState.has_more,
                loading_more=HomeState.loading_more,
                on_more=HomeState.load_more,
                when_empty=rx.cond(HomeState.agent.id, NO_CHATS_YET, "No chats to show."),
            ),
        ),
    )


def _agent_picker() -> rx.Component:
    options = rx.foreach(
        SidebarState.agents, lambda agent: rx.cond(agent.can_chat, rx.el.option(agent.name, value=agent.href))
    )
    picker = forms.select(
        options, value=HomeState.agent.href, on_change=HomeState.choose_agent, aria_label="Agent", quiet=True
    )
    return rx.cond(SidebarState.agents.length() > 1, picker)


def _page(header: list[rx.Component], ready: rx.Component) -> rx.Component:
    problem = rx.cond(HomeState.problem, HomeState.problem, "This site's operator has not named one.")
    body = rx.match(
        HomeState.stage,
        ("ready", rx.fragment(forms.problem_note(HomeState.problem), ready)),
        ("no_provider", _first_run()),
        (
            "no_agent",
            _no_agent("No agents yet", "Give one a name, a model and instructions, and then chat with it."),
        ),
        ("unavailable", empty_state("cloud-off", "No agents server is answering", problem)),
        placeholder(),
    )
    return rx.fragment(page_header(*header), page_body(invites_section(), body))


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


def _no_agent(title: str, text: str) -> rx.Component:
    create = rx.button("Create agent", on_click=CreateAgentState.open)
    return empty_state("bot", title, text, create)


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
