"""What the index and an agent's page share: a composer that starts a chat, above a list of chats."""

from typing import Any

import reflex as rx

from seed_agents.screens.composing import completion_props, new_chat_upload_url
from seed_agents.screens.projects import project_on
from seed_agents.state.identity import Identity
from seed_agents.state.sending import NewChatState
from seed_agents_ui import forms
from seed_agents_ui.composing import composer
from seed_agents_ui.sessions import session_list

NO_CHATS_YET = "No chats yet. Send a message above to start one."


def new_chat(agent: Any, place: Any, *controls: rx.Component, context: Any = ()) -> rx.Component:
    """`place` names the draft. `context` is lines that the model gets with the first message."""
    conversation = f"{Identity.account_id} {place}"
    project_id = project_on(agent.server_url)
    start: Any = NewChatState.start  # Reflex's types stop at four arguments.
    return composer(
        *controls,
        conversation=conversation,
        receipts=NewChatState.receipts,
        on_send=lambda message: start(message, agent.server_url, agent.id, context, project_id),
        placeholder=f"Message {agent.name}…",
        show_sending=True,
        upload_url=new_chat_upload_url(agent.server_url, agent.id, project_id),
        upload_on_send=True,
        auto_focus=True,
        **completion_props(conversation, agent.server_url, agent.id, "", project_id),
    )


def chats_section(
    title: str,
    sessions: Any,
    *,
    has_more: Any,
    loading_more: Any,
    on_more: Any,
    when_empty: Any = NO_CHATS_YET,
    **list_props: Any,
) -> rx.Component:
    empty = rx.text(when_empty, color_scheme="gray", margin_top="var(--space-2)")
    more = forms.quiet_button("Load more", on_click=on_more, loading=loading_more, align_self="center")
    return rx.el.section(
        rx.heading(title, as_="h2", size="2", weight="medium", color_scheme="gray"),
        rx.cond(sessions, session_list(sessions, **list_props), empty),
        rx.cond(has_more, more),
        aria_label=title,
        display="flex",
        flex_direction="column",
        gap="var(--space-2)",
    )
