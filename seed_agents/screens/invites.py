"""Invitations, at the top of the index. Its `on_load` includes `InvitesState.watch`."""

import reflex as rx

from seed_agents.state.invites import InvitesState
from seed_agents_ui import forms
from seed_agents_ui.sharing import invite_list
from seed_agents_ui.shell import section


def invites_section() -> rx.Component:
    invites = section(
        "Invites",
        "A shared agent runs on its owner’s models, and all its members see your chats with it.",
        invite_list(InvitesState.invites, on_answer=InvitesState.answer),
        forms.problem_note(InvitesState.problem),
    )
    return rx.cond(InvitesState.invites, invites)
