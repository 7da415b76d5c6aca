"""The dialog in which a row explains itself. A page has one, and fills it when asked."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import reflex as rx

from seed_agents_ui.account.profiles import AccountAvatar, AccountName
from seed_agents_ui.browser import ORIGIN, StyledDiv
from seed_agents_ui.buttons import icon_button
from seed_agents_ui.forms import dialog, opens, problem_note
from seed_agents_ui.parts import Part, local_time, parts
from seed_agents_ui.rich_text import copy_button


@dataclass(frozen=True)
class Fact:
    name: str
    value: str
    is_id: bool = False
    """It gets a copy button."""


@dataclass(frozen=True)
class RowInfo:
    title: str = ""
    description: str = ""
    loading: bool = False
    problem: str = ""
    parts: Sequence[Part] = ()
    share_path: str = ""
    created_at: int = 0
    """Unix milliseconds. Without it there is no Details grid."""
    sender_id: str = ""
    facts: Sequence[Fact] = ()
    timeline_key: str = ""
    """The live part that has the timeline of the row's turn."""


class _Body(StyledDiv):
    _stylesheet = "row_info.css"
    _base_class = "sa-dialog-body sa-row-info"


def info_button(label: Any, on_click: Any) -> rx.Component:
    return icon_button("info", label, small=True, **opens(on_click))


def _fact(name: Any, value: Any, is_id: Any = False) -> rx.Component:
    copyable = rx.el.dd(rx.el.code(value), copy_button(value, label=f"Copy {name}"))
    return rx.el.div(rx.el.dt(name), rx.cond(is_id, copyable, rx.el.dd(value)))


def row_info_dialog(
    info: rx.Var[RowInfo] | RowInfo, *extras: rx.Component, is_open: Any, on_close: Any
) -> rx.Component:
    shown: Any = rx.Var.create(info).to(RowInfo)
    sender = rx.flex(
        AccountAvatar.create(account_id=shown.sender_id),
        AccountName.create(account_id=shown.sender_id),
        align="center",
        gap="var(--space-2)",
        min_width="0",
    )
    details = rx.el.section(
        rx.el.h3("Details"),
        rx.el.dl(
            _fact("Time", local_time(shown.created_at, seconds=True)),
            rx.cond(shown.sender_id, rx.el.div(rx.el.dt("Sender"), rx.el.dd(sender))),
            rx.foreach(shown.facts, lambda fact: _fact(fact.name, fact.value, fact.is_id)),
            _fact("Share URL", ORIGIN + shown.share_path, True),
        ),
    )
    body = _Body.create(
        rx.cond(shown.loading, rx.center(rx.spinner(size="3"), role="status", aria_label="Loading")),
        problem_note(shown.problem),
        rx.cond(shown.parts.length() > 0, parts(shown.parts)),
        *extras,
        rx.cond(shown.created_at, details),
        data_has_details=shown.created_at > 0,
    )
    return dialog(shown.title, shown.description, body, is_open=is_open, on_close=on_close, max_width="680px")
