"""The space that is in play, and publishing to one's own. Every page's `on_load` has `SpaceState.watch`."""

import reflex as rx

from seed_agents.state import routes
from seed_agents.state.agent.page import AgentState
from seed_agents.state.spaces.listing import ListingState
from seed_agents.state.spaces.page import SpaceState
from seed_agents_ui import forms
from seed_agents_ui.shell import section
from seed_agents_ui.spaces import listing_row, replace_server_question, space_section


def this_site() -> rx.Component:
    return space_section(SpaceState.space, on_agree=SpaceState.agree, leave_href=routes.space_url(""))


def your_space() -> rx.Component:
    state, ref = ListingState, AgentState.ref
    return section(
        "Your space",
        "Offer this agent to the visitors of your Seed space. They can chat with it while Public chat is on.",
        listing_row(
            state.listing,
            busy=state.busy,
            problem=state.problem,
            on_publish=state.add(ref, ""),
            on_withdraw=state.withdraw(ref),
        ),
        forms.problem_note(rx.cond(state.listing.space_name, state.problem, "")),
        replace_server_question(
            state.other_server, on_replace=state.add(ref, state.other_server), on_keep=state.keep_server
        ),
        on_mount=state.load(ref),
    )
