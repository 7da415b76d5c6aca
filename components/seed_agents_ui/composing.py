"""The box in which a person writes and sends a message."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NotRequired

import reflex as rx
from reflex.event import no_args_event_spec, passthrough_event_spec
from typing_extensions import TypedDict

from seed_agents_ui.block_editor import EDITOR_PACKAGES
from seed_agents_ui.browser import Styled, StyledElement, module
from seed_agents_ui.commands import command

MAX_MESSAGE_BYTES = 64 * 1024


class Attached(TypedDict):
    """The answer to an upload."""

    id: str
    session_id: str


class Outgoing(TypedDict):
    """What `on_send` gets. A message that is sent again keeps its `id` and has a new `sent_at`."""

    id: str
    text: str
    sent_at: int
    attachments: list[Attached]
    not_before: NotRequired[int]
    """Set on one that is repeated after a lost connection. No row up to this `order` is that message."""


@dataclass(frozen=True)
class Receipt:
    """Answers one `Outgoing`: it is stored, or `error` says why it is not."""

    id: str
    sent_at: int
    error: str = ""


@dataclass(frozen=True)
class Completions:
    """What can follow the start of a message that begins with a slash."""

    after: str
    """A regular expression for that start, in any letter case. A choice replaces what follows it."""
    choices: Sequence[tuple[str, str]]
    """Each is the text and a hint."""


class _Field(Styled):
    library = module("composer.tsx")
    tag = "ComposerField"
    lib_dependencies: list[str] = EDITOR_PACKAGES
    _stylesheet = "composer.css"
    _base_class = "sa-composer-field"

    conversation: rx.Var[str]
    receipts: rx.Var[Sequence[Receipt]]
    placeholder: rx.Var[str]
    max_bytes: rx.Var[int]
    auto_focus: rx.Var[bool]
    show_sending: rx.Var[bool]
    upload_url: rx.Var[str]
    upload_on_send: rx.Var[bool]
    completions: rx.Var[Sequence[Completions]]
    on_slash: rx.EventHandler[no_args_event_spec]
    on_send: rx.EventHandler[passthrough_event_spec(Outgoing)]


class _Form(StyledElement):
    # Reflex's own form would add a submit handler; here the field listens for it.
    tag = "form"
    _stylesheet = "composer.css"
    _base_class = "sa-composer"


class _Absent(StyledElement):
    _stylesheet = "composer.css"
    _base_class = "sa-composer-absent"


def in_place_of_composer(text: Any, *, link: Any, href: Any, **props: Any) -> rx.Component:
    """Says why nobody can write here, and where to go if there is a `link`."""
    return _Absent.create(text, " ", rx.cond(link, rx.el.a(link, href=href)), role="status", **props)


def _button(label: str, icon: rx.Component, **props: Any) -> rx.Component:
    return rx.el.button(icon, aria_label=label, title=label, class_name="sa-composer-button", **props)


def composer(
    *controls: rx.Component,
    on_send: Any,
    conversation: rx.Var[str] | str | None = None,
    receipts: rx.Var[Sequence[Receipt]] | Sequence[Receipt] | None = None,
    busy: rx.Var[bool] | bool = False,
    on_stop: Any = None,
    placeholder: rx.Var[str] | str = "Write a message…",
    auto_focus: bool = False,
    show_sending: bool = False,
    upload_url: rx.Var[str] | str | None = None,
    upload_on_send: bool = False,
    completions: rx.Var[Sequence[Completions]] | Sequence[Completions] | None = None,
    on_slash: Any = None,
    **props: Any,
) -> rx.Component:
    """A block editor with Send, and Stop while `busy`. `controls` go before those.

    The browser keeps the draft under `conversation`, so make that unique to the account and the chat; the
    field is disabled while it is empty. Without one, the draft lasts as long as the page.

    Given `receipts`, a sent message is kept too, until a `Receipt` or a row of the same conversation's
    `transcript` confirms it. Otherwise its text comes back with an error.
    A transcript shows it meanwhile; where there is none, `show_sending` does.

    With an `upload_url`, which must have a query, it takes files and keeps them with the draft. Each is the
    body of a POST there, with `name` added, and the answer is an `Attached` in JSON. With `upload_on_send`
    they wait for Send, and also carry a `draft` that is the same for all the files of one message.

    The slash menu also offers `completions`. `on_slash` fires when a draft starts with a slash.
    """
    if upload_url is not None and conversation is None:
        raise TypeError("composer() needs a `conversation` to keep the files for `upload_url` under.")
    stop = on_stop and _button(
        "Stop",
        rx.icon("square", size=12, fill="currentColor"),
        type="button",
        on_click=on_stop,
        **command("Stop the reply", "This chat", "cancel"),
    )
    return _Form.create(
        _Field.create(
            conversation=conversation,
            receipts=receipts,
            placeholder=placeholder,
            max_bytes=MAX_MESSAGE_BYTES,
            auto_focus=auto_focus,
            show_sending=show_sending,
            upload_url=upload_url,
            upload_on_send=upload_on_send,
            completions=completions,
            on_slash=on_slash,
            on_send=on_send,
        ),
        *controls,
        *([rx.cond(busy, stop)] if stop else []),
        _button("Send", rx.icon("arrow-up", size=16), type="submit"),
        **command("Write a message"),
        **props,
    )
