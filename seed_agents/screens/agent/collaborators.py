"""The Collaborators tab."""

import reflex as rx

from seed_agents.screens.spaces import your_space
from seed_agents.state.agent.collaborators import VISITOR_LIMITS, CollaboratorsState
from seed_agents.state.agent.page import AgentState
from seed_agents_ui import forms
from seed_agents_ui.browser import ORIGIN
from seed_agents_ui.sharing import access_switch, invite_form, link_row, member_list
from seed_agents_ui.shell import item_list, page_body, section

_is_owner = AgentState.access.is_owner
_POWERS = {
    "write_memory": (
        "brain",
        "Write memory",
        "Save, overwrite and delete files that all later chats rely on.",
    ),
    "run_code": ("terminal", "Run code", "Run code and custom tools, which can also change the memory."),
    "publish": ("send", "Publish", "Publish documents, comments and files as the agent’s Seed accounts."),
    "write_triggers": (
        "zap",
        "Write triggers",
        "Read and change triggers. A trigger runs with every tool, and outside the limits below.",
    ),
    "read_threads": (
        "messages-square",
        "Read other chats",
        "Read and repeat anyone’s chats, the members’ too.",
    ),
}


def collaborators_tab() -> rx.Component:
    has_visitors = CollaboratorsState.public.chat & (CollaboratorsState.visitor_limits.length() > 0)
    return page_body(
        _members(),
        _public_access(),
        rx.cond(has_visitors, _visitors()),
        rx.cond(AgentState.access.can_write, your_space()),
    )


def _members() -> rx.Component:
    state, ref = CollaboratorsState, AgentState.ref
    form = invite_form(
        on_invite=lambda fields: state.invite(fields, ref), sent=state.invitations_sent, busy=state.inviting
    )
    return section(
        "People",
        rx.cond(
            _is_owner,
            "Members see every chat and all of the memory. Writers also chat and edit, on your model "
            "providers. People find their account id in their account menu.",
            "Members see every chat and all of the memory. Only the owner can change who has access.",
        ),
        rx.cond(_is_owner, form),
        forms.problem_note(state.member_problem),
        member_list(
            state.members,
            can_manage=_is_owner,
            on_role=lambda account_id, role: state.change_role(account_id, role, ref),
            on_remove=lambda account_id: state.remove(account_id, ref),
        ),
    )


def _public_access() -> rx.Component:
    state, ref, public = CollaboratorsState, AgentState.ref, CollaboratorsState.public
    too_old = AgentState.access.protocol == 1
    read_exposes = rx.cond(
        public.keeps_visitors_apart,
        "Anyone with the link can read the prompt, every memory file, the tools with their source, the "
        "triggers and the list of members. They see no one else’s chats.",
        "Anyone with the link can read every chat, the prompt, every memory file, the tools with their "
        "source, the triggers and the list of members.",
    )
    chat_exposes = rx.cond(
        public.keeps_visitors_apart,
        "They can also chat, at the owner’s cost. Only they and the members see their chats, in which the "
        "agent can only search and read, unless the owner allows more.",
        "They can also chat, at the owner’s cost. On this server they read each other’s chats, and the "
        "agent may use all of its tools for them.",
    )
    chat_statement = rx.cond(
        too_old,
        "This server is too old for public chat, which needs protocol 2.",
        rx.cond(public.read, chat_exposes, f"Needs public read. {chat_exposes}"),
    )
    return section(
        "Public access",
        "For people who are not members. They must be signed in, but any account will do.",
        item_list(
            access_switch(
                "globe",
                "Public read",
                read_exposes,
                on=public.read,
                can_manage=_is_owner,
                on_change=lambda on: state.set_public_read(on, ref),
            ),
            access_switch(
                "message-circle",
                "Public chat",
                chat_statement,
                on=public.chat,
                can_manage=_is_owner,
                disabled=~public.read | too_old,
                on_change=lambda on: state.set_public_chat(on, ref),
            ),
            rx.cond(public.read, link_row(f"{ORIGIN}{AgentState.agent.href}")),
        ),
        forms.problem_note(state.public_problem),
    )


def _visitors() -> rx.Component:
    state, ref = CollaboratorsState, AgentState.ref

    def switch(power: str) -> rx.Component:
        return access_switch(
            *_POWERS[power],
            on=state.visitors_may[power],
            can_manage=_is_owner,
            on_change=lambda on: state.allow_visitors(power, on, ref),
        )

    def limit(name: str) -> rx.Component:
        typed = forms.text_input(
            name, default_value=state.visitor_limits[name], input_mode="numeric", read_only=~_is_owner
        )
        return forms.field(VISITOR_LIMITS[name], typed)

    fields = rx.grid(*map(limit, VISITOR_LIMITS), columns="2", gap="var(--space-3)", align="end")
    save = rx.flex(
        rx.button("Save limits", type="submit", variant="soft"),
        rx.text(rx.cond(state.limits_saved, "Saved", ""), role="status", size="2", color_scheme="gray"),
        align="center",
        gap="var(--space-3)",
        margin_top="var(--space-3)",
    )
    return section(
        "Visitors",
        "What anyone can have the agent do, and how much. Accounts cost nothing to make, so it is the "
        "limits for all visitors that bound the cost.",
        item_list(*map(switch, _POWERS)),
        rx.form(
            forms.afresh(state.visitor_limits, fields),
            rx.cond(_is_owner, save),
            on_submit=lambda typed: state.limit_visitors(typed, ref),
            aria_label="Visitors’ limits",
        ),
        forms.problem_note(state.visitor_problem),
    )
