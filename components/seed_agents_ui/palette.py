"""The command palette, and the keyboard shortcuts of the page that it is on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import reflex as rx
from reflex.event import passthrough_event_spec

from seed_agents_ui.browser import Styled, module
from seed_agents_ui.commands import opens, unseen_command
from seed_agents_ui.search import Piece


@dataclass(frozen=True)
class Place:
    label: str
    href: str
    detail: str = ""
    agent: str = ""
    """The name of the agent whose avatar it has."""
    color: str = ""
    at: int = 0
    pieces: Sequence[Piece] = ()
    """Shown in place of the label."""


@dataclass(frozen=True)
class Found:
    asked: str = ""
    """As `on_find` was given it."""
    agents: Sequence[Place] = ()
    chats: Sequence[Place] = ()
    messages: Sequence[Place] = ()
    pages: Sequence[Place] = ()
    """Of the first agent."""
    search_href: str = ""
    note: str = ""
    is_complete: bool = False


class _Part(Styled):
    library = module("palette.tsx")
    _stylesheet = "palette.css"


class _Palette(_Part):
    tag = "Palette"
    alias = "SeedPalette"

    agents: rx.Var[Any]
    chats: rx.Var[Any]
    found: rx.Var[Found]
    on_find: rx.EventHandler[passthrough_event_spec(str, str, str)]
    on_recipient: rx.EventHandler[passthrough_event_spec(str)]


class _KeyHint(_Part):
    tag = "KeyHint"

    command: rx.Var[str]


def palette(*commands: rx.Component, **props: Any) -> rx.Component:
    """`agents` and `chats` are those that the page has, and are matched in the browser.

    For the rest, `on_find` gets a token, the query and the view, and is answered in `found`.
    `on_recipient` gets the `href` of the agent chosen in the view `recipient`.
    """
    own = (
        unseen_command("message-square-plus", "New chat with…", "Actions", "agent", **opens("chat")),
        unseen_command("bot", "Find an agent", "Go to", **opens("agents")),
        unseen_command("keyboard", "Keyboard shortcuts", "Preferences", "help keys", **opens("shortcuts")),
    )
    return rx.fragment(_Palette.create(**props), rx.el.div(*own, *commands, class_name="sa-commands"))


def key_hint(command: str) -> rx.Component:
    return _KeyHint.create(command=command)
