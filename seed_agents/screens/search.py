"""Search, as a page of the site and of the panel."""

import reflex as rx

from seed_agents.state.search.page import SearchState
from seed_agents_ui import forms
from seed_agents_ui.browser import query_parameter
from seed_agents_ui.search import hit_list, search_field, search_notes
from seed_agents_ui.shell import empty_state, page_body, page_header, page_title, placeholder

_TYPED = query_parameter("q").strip()


def search_screen() -> rx.Component:
    return rx.fragment(page_header(page_title("Search")), search_body())


def search_body() -> rx.Component:
    invitation = empty_state(
        "search", "Search your chats", "Type words from a message or title, or a “quoted phrase”."
    )
    nothing = empty_state("search-x", "Nothing found", "Try fewer words, or only the start of the last one.")
    more = forms.quiet_button(
        rx.cond(SearchState.stops, "Search older chats", "Load more"),
        on_click=SearchState.more,
        loading=SearchState.loading_more,
        align_self="center",
    )
    not_yet = empty_state("search", "Nothing found so far", "A rarer word lets a search go further back.")
    no_hits = rx.cond(SearchState.has_more, not_yet, rx.cond(SearchState.query, nothing, placeholder()))
    results = rx.fragment(
        rx.cond(SearchState.hits, hit_list(SearchState.hits), rx.cond(~SearchState.refused, no_hits)),
        rx.cond(SearchState.has_more, more),
    )
    return page_body(
        rx.el.div(search_field(), rx.cond(_TYPED, search_notes(SearchState.notes + SearchState.stops))),
        rx.cond(_TYPED, results, invitation),
        gap="var(--space-3) !important",
        padding_top="var(--space-5) !important",
    )
