"""Edit, regenerate and fork in a chat, and the links between a chat and its forks."""

from typing import Any

import reflex as rx

from seed_agents.state.forks import LAST_OWN, LAST_REPLY, LAST_SAID, ForksState
from seed_agents.state.session import SessionState
from seed_agents_ui.commands import unseen_command
from seed_agents_ui.forks import edit_dialog, fork_actions, forks_badge

_heading = SessionState.heading


def row_actions(row: Any) -> rx.Component:
    actions = fork_actions(
        row,
        account_id=_heading.account_id,
        why_not=_heading.why_no_forks,
        on_edit=ForksState.begin_edit,
        on_regenerate=ForksState.regenerate,
        on_fork=ForksState.fork,
    )
    return rx.cond(_heading.can_chat, actions)


def fork_commands() -> rx.Component:
    commands = (
        unseen_command(icon, name, "This chat", words, on_click=handler)
        for icon, name, words, handler in (
            ("pencil", "Edit your last message", "resend", ForksState.begin_edit(LAST_OWN)),
            ("refresh-cw", "Regenerate the last reply", "retry again", ForksState.regenerate(LAST_REPLY)),
            ("git-fork", "Fork chat", "branch duplicate", ForksState.fork(LAST_SAID)),
        )
    )
    return rx.cond(_heading.can_chat & (_heading.why_no_forks == ""), rx.fragment(*commands))


def editing() -> rx.Component:
    return edit_dialog(
        ForksState.edit,
        is_open=ForksState.edit.session_id == SessionState.session["id"],
        sending=ForksState.working,
        problem=ForksState.problem,
        on_send=ForksState.resend,
        on_close=ForksState.end_edit,
    )


def forks_link() -> rx.Component:
    return forks_badge(
        original_href=_heading.original_href,
        count=_heading.fork_count,
        forks=ForksState.listed,
        note=ForksState.note,
        on_open_change=ForksState.list_forks,
    )
