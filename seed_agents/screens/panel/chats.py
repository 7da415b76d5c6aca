"""The panel's first page: the chats with one agent or with all, above a composer."""

import reflex as rx

from seed_agents.screens import home
from seed_agents.screens.chats import new_chat
from seed_agents.screens.sign_in import account_menu
from seed_agents.screens.spaces import this_site
from seed_agents.state import routes
from seed_agents.state.home import HomeState
from seed_agents.state.identity import Identity
from seed_agents.state.spaces.page import SpaceState
from seed_agents_ui.agents.avatar import agent_avatar
from seed_agents_ui.agents.lists import agents_menu
from seed_agents_ui.buttons import icon_link
from seed_agents_ui.composing import in_place_of_composer
from seed_agents_ui.forms import problem_note
from seed_agents_ui.panel import PAGE_LINES, close_panel, page_context_chip, panel_body
from seed_agents_ui.session_page import session_page
from seed_agents_ui.shell import empty_state, page_header

_only, _agent, _space = HomeState.only, HomeState.agent, SpaceState.space
_is_ready = (HomeState.page == routes.PANEL) & (HomeState.stage == "ready")


def panel_chats_screen() -> rx.Component:
    search = icon_link("search", "Search", href=routes.SEARCH)
    header = page_header(_filter(), search, account_menu(), close_panel())
    # A space's agents are in the filter, so it shows only when it has something to ask or to explain.
    space = rx.cond((_space.asks_for != "") | (_space.note != ""), this_site())
    body = panel_body(
        space, problem_note(rx.cond(Identity.is_guest & ~_is_ready, "", HomeState.missing)), _by_stage()
    )
    return session_page(rx.fragment(header, home.notice(routes.PANEL)), body, rx.cond(_is_ready, _composer()))


def _by_stage() -> rx.Component:
    """A guest has no settings, and so is never sent to them."""
    is_stuck = (HomeState.stage != "loading") & (HomeState.stage != "ready")
    down = empty_state("cloud-off", "The assistant is not answering", "This page keeps trying.")
    no_agent = empty_state(
        "lock",
        "No public agent here",
        "To use agents of your own, sign out in the account menu and sign in. "
        "If this is your site, turn on Public chat in your agent’s Collaborators tab.",
    )
    for_guests = rx.cond(HomeState.stage == "unavailable", down, no_agent)
    return rx.cond(Identity.is_guest & is_stuck, for_guests, home.by_stage(routes.PANEL, _chats()))


def _filter() -> rx.Component:
    everyone = rx.menu.item(
        rx.icon("layers", size=16, margin="2px"), "All agents", on_select=rx.redirect(routes.PANEL)
    )
    chosen = rx.fragment(agent_avatar(_only.name, _only.color), rx.el.bdi(_only.name))
    return agents_menu(
        rx.cond(_only.id, chosen, "All agents"),
        HomeState.agents,
        everyone,
        more=HomeState.more_agents,
    )


def _chats() -> rx.Component:
    nothing_yet = empty_state(
        "messages-square",
        rx.cond(_agent.id, f"Ask {_agent.name}", "No chats yet"),
        "Your chats will be listed here.",
    )
    return rx.cond(
        HomeState.sessions_now.bool() | HomeState.has_more,
        rx.cond(_only.id, home.recent_chats(show_agent=False), home.recent_chats()),
        nothing_yet,
    )


def _composer() -> rx.Component:
    field = new_chat(_agent, "panel", rx.cond(_only.id == "", home.agent_picker()), context=PAGE_LINES)
    members = f"{rx.cond(_only.id, _only.href, HomeState.agents[0].href)}&tab=collaborators"
    read_only = in_place_of_composer(
        "You can read chats here, but not start one.",
        link=rx.cond(Identity.is_guest, "", "Members"),
        href=members,
    )
    return rx.cond(_agent.id, rx.fragment(page_context_chip(), field), read_only)
