"""The Sessions tab."""

import reflex as rx

from seed_agents.screens.chats import NO_CHATS_YET, chats_section, new_chat
from seed_agents.state.agent.page import AgentState
from seed_agents.state.agent.sessions import AgentSessionsState
from seed_agents.state.long_lists import rows_var
from seed_agents_ui import forms
from seed_agents_ui.shell import page_body


def sessions_tab() -> rx.Component:
    can_chat = AgentState.access.can_chat
    return page_body(
        rx.cond(can_chat, new_chat(AgentState.agent, AgentState.agent.href)),
        chats_section(
            "Chats",
            rows_var(AgentSessionsState, "sessions"),
            has_more=AgentSessionsState.has_more,
            loading_more=AgentSessionsState.loading_more,
            on_more=AgentSessionsState.load_more(AgentState.ref),
            when_empty=rx.cond(can_chat, NO_CHATS_YET, "No chats to show."),
            show_agent=False,
            on_toggle=lambda session_id: AgentSessionsState.toggle(session_id, AgentState.ref),
        ),
        forms.problem_note(AgentSessionsState.problem),
    )
