"""The index, and the same for one server."""

from typing import Any

import reflex as rx

from seed_agents.screens import notices
from seed_agents.screens.chats import NO_CHATS_YET, chats_section, new_chat
from seed_agents.screens.dialogs import ollama_offer
from seed_agents.screens.invites import invites_section
from seed_agents.screens.servers import servers_menu
from seed_agents.screens.spaces import this_site
from seed_agents.state import routes
from seed_agents.state.create_agent import CreateAgentState
from seed_agents.state.home import HomeState
from seed_agents.state.long_lists import rows_var
from seed_agents.state.provider_views import KINDS
from seed_agents.state.providers import ProvidersState
from seed_agents.state.sidebar import SidebarState
from seed_agents.state.signing.accounts import AccountsState
from seed_agents.state.spaces.page import SpaceState
from seed_agents_ui import forms
from seed_agents_ui.agents.lists import agent_list, agents_menu
from seed_agents_ui.buttons import icon_button
from seed_agents_ui.commands import opens
from seed_agents_ui.providers import provider_picker
from seed_agents_ui.servers import server_health
from seed_agents_ui.shell import empty_state, page_body, page_header, page_title, placeholder, section

_server = HomeState.server
_create = CreateAgentState.open_on(_server.url)


def index_screen() -> rx.Component:
    greeting = rx.heading("What shall we work on?", as_="h2", size="6", align="center")
    ready = rx.fragment(_new_chat(greeting, place="index"), recent_chats())
    menu = agents_menu("Agents", SidebarState.agents, more=SidebarState.more_agents)
    return rx.fragment(
        page_header(menu, rx.spacer(), servers_menu(), _create_button()),
        notice(routes.INDEX),
        page_body(
            invites_section(),
            this_site(),
            by_stage(routes.INDEX, ready),
            padding_top="clamp(24px, 9vh, 96px)",
        ),
    )


def server_title() -> rx.Var[str]:
    return rx.cond((HomeState.page == routes.SERVER) & _server.label, _server.label, "Server").to(str)


def server_screen() -> rx.Component:
    is_found = (HomeState.page == routes.SERVER) & (HomeState.stage != "no_server")
    header = page_header(
        page_title(_server.label),
        server_health(_server),
        rx.spacer(),
        servers_menu(),
        _create_button(),
    )
    providers = forms.quiet_button(
        rx.icon("plug", size=14), "Providers", size="1", **forms.opens(ProvidersState.open(_server.url))
    )
    accounts = forms.quiet_button(
        rx.icon("key-round", size=14), "Accounts", size="1", **forms.opens(AccountsState.open(_server.url))
    )
    about = rx.cond(_server.status == "online", _server.detail, _server.url)
    more = forms.quiet_button(
        f"{HomeState.more_agents} more…", size="1", justify_self="center", **opens("agents")
    )
    agents = section(
        "Agents",
        about,
        rx.cond(HomeState.agents, agent_list(HomeState.agents)),
        rx.cond(HomeState.more_agents, more),
        action=rx.flex(accounts, providers, gap="var(--space-2)"),
    )
    no_server = empty_state(
        "search-x",
        "This link names no server",
        "Its address may have been cut short.",
        notices.servers_link(),
    )
    ready = rx.fragment(_new_chat(place=_server.href), recent_chats())
    return rx.fragment(
        rx.cond(is_found, header, page_header()),
        notice(routes.SERVER),
        page_body(
            rx.cond(is_found, agents), _body(routes.SERVER, ready, no_server), padding_top="var(--space-5)"
        ),
    )


def _create_button() -> rx.Component:
    button = rx.button(
        rx.icon("plus", size=14),
        rx.text("Create agent", display=["none", "inline"]),
        size="1",
        variant="soft",
        aria_label="Create agent",
        disabled=_server.url == "",
        **forms.opens(_create),
    )
    return rx.cond(_server.admits, button)


def notice(route: str) -> rx.Component:
    is_news = (HomeState.page == route) & (HomeState.stage != "unavailable")
    return notices.retrying(HomeState.problem, when=is_news)


def by_stage(route: str, ready: rx.Component) -> rx.Component:
    """`ready`, or whatever has to happen before there can be a chat on any of the servers."""
    no_server = empty_state(
        "server",
        "Add an agents server",
        "Agents live on a server, and this site comes without one. Add yours to begin.",
        rx.button("Add a server", on_click=rx.redirect(routes.SETTINGS)),
    )
    # Someone who came for a space's agents is not asked to set up their own before they have answered.
    is_waiting = (SpaceState.space.asks_for != "") & (HomeState.stage != "ready")
    return rx.cond(~is_waiting, _body(route, ready, no_server))


def _body(route: str, ready: rx.Component, no_server: rx.Component) -> rx.Component:
    title = "Server unreachable" if route == routes.SERVER else "No agents server is answering"
    unavailable = notices.unreachable(HomeState.problem, notices.servers_link(), title=title)
    not_admitted = empty_state(
        "lock",
        "This server is by invitation",
        HomeState.not_admitted,
        rx.link("Use another server", href=routes.SETTINGS, size="2"),
        overflow_wrap="anywhere",
    )
    no_agent = _no_agent("No agents yet", "Give one a name, a model and instructions, and then chat with it.")
    return rx.fragment(
        rx.match(
            rx.cond(HomeState.page == route, HomeState.stage, "loading"),
            ("ready", ready),
            ("no_server", no_server),
            ("not_admitted", not_admitted),
            ("no_provider", _first_run()),
            ("no_agent", no_agent),
            ("unavailable", unavailable),
            placeholder(),
        )
    )


def _new_chat(*above: rx.Component, place: Any) -> rx.Component:
    return rx.cond(
        HomeState.agent.id,
        rx.fragment(*above, new_chat(HomeState.agent, place, agent_picker())),
        _no_agent(
            "No agent to chat with",
            rx.cond(
                _server.admits,
                "You can only read those shared with you. Make one of your own.",
                HomeState.not_admitted,
            ),
        ),
    )


def recent_chats(**list_props: Any) -> rx.Component:
    return chats_section(
        "Recent chats",
        rows_var(HomeState, "sessions"),
        has_more=HomeState.has_more,
        loading_more=HomeState.loading_more,
        on_more=HomeState.load_more,
        when_empty=rx.cond(HomeState.agent.id, NO_CHATS_YET, "No chats to show."),
        **list_props,
    )


def agent_picker() -> rx.Component:
    def option(agent: Any) -> rx.Component:
        label = rx.cond(agent.has_namesake, f"{agent.name} · {agent.server_label}", agent.name)
        return rx.cond(agent.can_chat, rx.el.option(label, value=agent.href))

    picker = forms.select(
        rx.foreach(HomeState.agents, option),
        value=HomeState.agent.href,
        on_change=HomeState.choose_agent,
        aria_label="Agent",
        quiet=True,
        style={"--sa-select-width": "min(320px, 50vw)"},
    )
    find = icon_button("search", "Find an agent", **opens("recipient"))
    return rx.fragment(rx.cond(HomeState.agents.length() > 1, picker), rx.cond(HomeState.more_agents, find))


def _first_run() -> rx.Component:
    return rx.vstack(
        rx.heading("Connect a model to begin", as_="h2", size="6"),
        rx.text(
            rx.cond(
                _server.is_embedded,
                "Choose where your agents do their thinking. An Assistant will be ready as soon as you do, "
                "and you can add more providers later.",
                f"Choose where your agents on {_server.label} do their thinking. "
                "That server keeps the key, and you can add more providers later.",
            ),
            color_scheme="gray",
            size="3",
            margin_bottom="var(--space-3)",
        ),
        rx.cond(_server.is_embedded, ollama_offer()),
        provider_picker(
            list(KINDS.values()), on_choose=lambda kind: ProvidersState.open_to_add(_server.url, kind)
        ),
        on_mount=ProvidersState.look_for_ollama,
        align="stretch",
        width="100%",
        max_width="560px",
        margin="0 auto",
    )


def _no_agent(title: str, text: Any) -> rx.Component:
    create = rx.cond(_server.admits, rx.button("Create agent", **forms.opens(_create)))
    return empty_state("bot", title, text, create, overflow_wrap="anywhere")
