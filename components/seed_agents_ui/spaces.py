"""A Seed space's agents as its visitors see them, and an agent's place in its owner's space."""

from dataclasses import dataclass, field
from typing import Any

import reflex as rx

from seed_agents_ui import forms
from seed_agents_ui.account.profiles import AccountName
from seed_agents_ui.agents.avatar import AgentView
from seed_agents_ui.agents.lists import agent_list
from seed_agents_ui.shell import item, item_list, item_placeholder, section


@dataclass
class SpaceView:
    is_in_play: bool = False
    is_from_link: bool = False
    name: str = ""
    account_id: str = ""
    asks_for: str = ""
    """A server that nothing is sent to until the person agrees."""
    agents: list[AgentView] = field(default_factory=list)
    note: str = ""
    """Why there are no agents. With neither, it is loading."""


@dataclass(frozen=True)
class Listing:
    space_name: str = ""
    """Empty until the space has been read."""
    is_published: bool = False
    href: str = ""


def space_section(space: Any, *, on_agree: Any, leave_href: str) -> rx.Component:
    """`on_agree` receives the server's URL."""
    owner = AccountName.create(account_id=space.account_id, fallback=space.name, with_id=True)
    waiting = rx.cond(
        space.note,
        rx.text(space.note, role="status", color_scheme="gray", size="2", overflow_wrap="anywhere"),
        rx.skeleton(height="54px"),
    )
    leave = rx.link("Leave", href=leave_href, size="2", aria_label="Leave this site")
    shown = section(
        "This site",
        rx.cond(space.account_id, rx.fragment("Agents published by ", owner), "Agents published by a space"),
        rx.cond(
            space.asks_for,
            _question(space.asks_for, on_agree(space.asks_for)),
            rx.cond(space.agents, agent_list(space.agents), waiting),
        ),
        action=rx.cond(space.is_from_link, leave),
    )
    return rx.cond(space.is_in_play, shown)


def _question(server_url: Any, on_agree: Any) -> rx.Component:
    return rx.callout.root(
        rx.callout.icon(rx.icon("shield-alert", size=16)),
        rx.callout.text(
            "Its agents are on ",
            rx.text.strong(server_url, overflow_wrap="anywhere"),
            ", which is not one of your servers. Connect only if you trust whoever runs it: they see your "
            "chats there, and can reuse what is signed for them to act as you on your other servers.",
        ),
        rx.button("Connect in this tab", on_click=on_agree, color_scheme="amber", justify_self="start"),
        color_scheme="amber",
        size="1",
    )


def listing_row(listing: Any, *, busy: Any, problem: Any, on_publish: Any, on_withdraw: Any) -> rx.Component:
    """`problem` is shown in place of a space that could not be read."""
    icon = rx.icon("house", size=16)
    published = rx.fragment("Published. ", rx.link("See it as a visitor does", href=listing.href))
    known = item(
        icon,
        rx.el.bdi(listing.space_name),
        rx.cond(
            listing.is_published, published, "Publishing adds it and its server’s address to your home page."
        ),
        rx.cond(
            listing.is_published,
            forms.quiet_button("Withdraw", on_click=on_withdraw, loading=busy),
            rx.button("Publish", on_click=on_publish, loading=busy),
        ),
    )
    unread = item(icon, "No space to publish to", problem)
    return rx.cond(
        listing.space_name, item_list(known), rx.cond(problem, item_list(unread), item_placeholder())
    )


def replace_server_question(server_url: Any, *, on_replace: Any, on_keep: Any) -> rx.Component:
    """Open while there is a `server_url`."""
    return forms.question(
        "Replace your space’s server?",
        rx.fragment(
            "A space has one agents server, and yours is ",
            rx.text.strong(server_url),
            ". If you replace it, the agents published from there are withdrawn.",
        ),
        "Replace and publish",
        is_open=server_url != "",
        on_confirm=on_replace,
        on_cancel=on_keep,
    )
