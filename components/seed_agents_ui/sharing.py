"""Who an agent is shared with, and the invitations that an account has received."""

from dataclasses import dataclass
from typing import Any

import reflex as rx

from seed_agents_ui import forms
from seed_agents_ui.account.profiles import AccountAvatar, AccountName, AccountProfiles
from seed_agents_ui.agents.avatar import agent_avatar
from seed_agents_ui.rich_text import copy_button
from seed_agents_ui.shell import item, item_list

_INVITED_ROLES = ("reader", "writer")


@dataclass(frozen=True)
class MemberView:
    account_id: str
    name: str
    """For labels and questions, where only an id tells people apart."""
    role: str
    detail: str = ""
    pending: bool = False
    is_you: bool = False


@dataclass(frozen=True)
class InviteView:
    agent_id: str
    server_url: str
    agent_name: str
    agent_color: str
    owner_id: str
    detail: str
    """What follows the owner's name."""


def invite_form(*, on_invite: Any, sent: Any = 0, busy: Any = False) -> rx.Component:
    """`on_invite` gets `account` and `role`. The field is emptied each time that `sent` goes up."""
    account = forms.text_input(
        "account",
        placeholder="Account id (z6Mk…) or profile link",
        aria_label="Account to invite",
        auto_capitalize="none",
        required=True,
        auto_focus=sent > 0,
        key=sent,
    )
    return rx.el.form(
        rx.box(account, flex="999 1 240px"),
        rx.box(_role_select(name="role", aria_label="Role to invite as"), flex="1 0 100px"),
        rx.button("Invite", type="submit", loading=busy, height="auto", min_height="34px"),
        on_submit=on_invite,
        auto_complete="off",
        display="flex",
        flex_wrap="wrap",
        gap="var(--space-2)",
    )


def member_list(members: Any, *, can_manage: Any, on_role: Any, on_remove: Any) -> rx.Component:
    """`on_role(account_id, role)` and `on_remove(account_id)`, which follows a confirmation."""

    def row(member: Any) -> rx.Component:
        role = _role_select(
            value=member.role,
            on_change=lambda role: on_role(member.account_id, role),
            aria_label=f"Role of {member.name}",
            quiet=True,
        )
        name = rx.flex(
            AccountName.create(account_id=member.account_id, with_id=True),
            rx.cond(member.is_you, rx.el.span(" (you)", white_space="pre")),
            copy_button(member.account_id, label="Copy account id"),
            rx.cond(member.pending, rx.badge("Pending", color_scheme="amber")),
            align="center",
            wrap="wrap",
            column_gap="2px",
        )
        controls = rx.cond(
            can_manage & (member.role != "owner"),
            rx.flex(role, _removal(member, on_remove(member.account_id)), align="center"),
            rx.text(member.role.title(), color_scheme="gray"),
        )
        avatar = AccountAvatar.create(account_id=member.account_id)
        return item(avatar, name, member.detail, controls, role="listitem", key=member.account_id)

    return item_list(rx.foreach(members, row), role="list", aria_label="Members")


def access_switch(
    icon: str, label: str, statement: Any, *, on: Any, can_manage: Any, **switch: Any
) -> rx.Component:
    """A row of an `item_list`. `statement` says what the switch lets people do, or why it cannot be used."""
    # A disabled switch hardly shows which way it is.
    word = rx.cond(on, rx.badge("On"), rx.badge("Off", color_scheme="gray"))
    control = rx.cond(can_manage, rx.switch(checked=on, aria_label=label, **switch), word)
    return item(rx.icon(icon, size=16), label, statement, control, role="group", aria_label=label)


def link_row(url: Any) -> rx.Component:
    one_line = {"white_space": "nowrap", "overflow": "hidden", "text_overflow": "ellipsis"}
    shown = rx.el.span(url, style={"display": "block", "contain": "inline-size", **one_line})
    return item(rx.icon("link", size=16), "Link to this agent", shown, copy_button(url, label="Copy link"))


def invite_list(invites: Any, *, on_answer: Any) -> rx.Component:
    """`on_answer(server_url, agent_id, accepted)`."""

    def row(invite: Any) -> rx.Component:
        def answer(word: str, accepted: bool) -> dict[str, Any]:
            return {
                "aria_label": f"{word} {invite.agent_name}",
                "on_click": on_answer(invite.server_url, invite.agent_id, accepted),
            }

        buttons = rx.flex(
            forms.quiet_button("Decline", **answer("Decline", False)),
            rx.button("Accept", **answer("Accept", True)),
            gap="var(--space-2)",
            margin_inline_start="auto",
        )
        avatar = agent_avatar(invite.agent_name, invite.agent_color, size=28)
        key = f"{invite.server_url} {invite.agent_id}"
        owner = AccountName.create(account_id=invite.owner_id, with_id=True)
        detail = AccountProfiles.create(owner, " ", invite.detail, server=invite.server_url)
        return item(avatar, rx.el.bdi(invite.agent_name), detail, buttons, role="listitem", key=key)

    return item_list(rx.foreach(invites, row), role="list")


def _role_select(**props: Any) -> rx.Component:
    return forms.select(*(rx.el.option(role.title(), value=role) for role in _INVITED_ROLES), **props)


def _removal(member: Any, on_remove: Any) -> rx.Component:
    consequence = rx.cond(
        member.pending,
        "Their invitation is withdrawn. You can invite them again.",
        "They lose their role at once. The chats they started stay with the agent.",
    )
    return forms.confirm_button("x", "Remove", member.name, consequence, on_remove)
