"""What starts a fork of a chat, and what leads from a chat to its original and its forks."""

from dataclasses import dataclass
from typing import Any

import reflex as rx

from seed_agents_ui import forms
from seed_agents_ui.browser import Styled, StyledDiv, module
from seed_agents_ui.buttons import icon_button
from seed_agents_ui.parts import local_time
from seed_agents_ui.rows import Versions
from seed_agents_ui.session_badges import Badge, setting_badge

_SEND_ON_MODIFIED_ENTER = rx.Var(
    '((e) => { if (e.key === "Enter" && (e.ctrlKey || e.metaKey)) e.currentTarget.form.requestSubmit(); })'
)
# The fork opens with the same button under the pointer, in time for the second half of a double click.
_FIRST_CLICK_ONLY = rx.Var("((e) => { if (e.detail > 1) e.stopPropagation(); })")
_CARET_TO_END_ONCE = rx.Var(
    "(({ currentTarget: box }) => { box.dataset.entered ??= (box.selectionStart = box.value.length); })"
)


@dataclass(frozen=True)
class Edit:
    session_id: str = ""
    event_id: str = ""
    text: str = ""
    kept: str = ""
    """What goes with the message again, in words."""
    request_id: str = ""
    """The same however often the form is sent, so that it makes one fork."""


@dataclass(frozen=True)
class ForkLink:
    title: str
    href: str
    created_at: int


class _Styled(StyledDiv):
    _stylesheet = "forks.css"


class _Switcher(Styled):
    library = module("version_switcher.tsx")
    tag = "VersionSwitcher"
    _stylesheet = "forks.css"
    _base_class = "sa-versions"

    versions: rx.Var[Versions]


def version_switcher(row: Any) -> rx.Component:
    """Absent from a row that has no `versions`."""
    return rx.cond(row.versions, _Switcher.create(versions=row.versions.to(Versions)))


def fork_actions(
    row: Any, *, account_id: Any, why_not: Any, on_edit: Any, on_regenerate: Any, on_fork: Any
) -> rx.Component:
    """Each handler gets the row's `event_id`. They are called despite `why_not`, to say it on touch."""

    def button(icon: str, label: str, **props: Any) -> rx.Component:
        title = rx.cond(why_not, why_not, label)
        props["custom_attrs"] = {"onClickCapture": _FIRST_CLICK_ONLY}
        return icon_button(icon, label, small=True, aria_disabled=why_not != "", title=title, **props)

    edit = button("pencil", "Edit and resend", **forms.opens(on_edit(row.event_id)))
    buttons = rx.fragment(
        rx.cond(row.origin.account_id == account_id, edit),
        rx.cond(
            row.kind == "assistant", button("refresh-cw", "Regenerate", on_click=on_regenerate(row.event_id))
        ),
        button("git-fork", "Fork from here", on_click=on_fork(row.event_id)),
    )
    return rx.cond(~row.origin.is_command, buttons)


def edit_dialog(
    edit: Any, *, is_open: Any, sending: Any, problem: Any, on_send: Any, on_close: Any
) -> rx.Component:
    """`on_send` receives the form's `event_id`, `request_id` and `text`."""
    text = rx.el.textarea(
        name="text",
        default_value=edit.text,
        required=True,
        dir="auto",
        aria_label="Your message",
        custom_attrs={"onKeyDown": _SEND_ON_MODIFIED_ENTER, "onFocus": _CARET_TO_END_ONCE},
        class_name="sa-control",
    )
    form = forms.dialog_form(
        _Styled.create(
            text,
            rx.cond(edit.kept, rx.el.div(f"Sent again with {edit.kept}.", class_name="sa-hint")),
            rx.el.input(type="hidden", name="event_id", value=edit.event_id),
            rx.el.input(type="hidden", name="request_id", value=edit.request_id),
            class_name="sa-edit",
        ),
        problem=problem,
        buttons=[
            forms.quiet_button("Cancel", on_click=on_close),
            rx.button("Send in a fork", type="submit", loading=sending),
        ],
        on_submit=on_send,
    )
    about = "The agent answers in a copy of the chat up to here. This one stays as it is."
    return forms.dialog("Edit and resend", about, form, is_open=is_open, on_close=on_close, max_width="640px")


def forks_badge(*, original_href: Any, count: Any, forks: Any, note: Any, **props: Any) -> rx.Component:
    """Absent from a chat that has neither. `note` stands in for `forks`."""

    def link(icon: str, *text: Any, href: Any) -> rx.Component:
        return rx.popover.close(rx.el.a(rx.icon(icon, size=14), *text, href=href))

    def fork_link(fork: Any) -> rx.Component:
        return link(
            "git-fork", rx.el.bdi(fork.title), rx.el.small(local_time(fork.created_at)), href=fork.href
        )

    panel = _Styled.create(
        rx.cond(
            original_href,
            link("corner-left-up", rx.el.span("The chat this was forked from"), href=original_href),
        ),
        rx.cond(count, rx.cond(note, rx.el.p(note, role="status"), rx.foreach(forks, fork_link))),
        class_name="sa-forks",
    )
    counted = rx.cond(count == 1, "1 fork", f"{count} forks")
    text = rx.cond(count, counted, rx.cond(original_href, "Fork", ""))
    return setting_badge("git-fork", "Forks", rx.Var.create({"text": text}).to(Badge), panel, **props)
