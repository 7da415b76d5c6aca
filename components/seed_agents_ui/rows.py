"""One entry of a conversation, drawn by who it came from."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import reflex as rx

from seed_agents_ui.account.profiles import AccountAvatar, AccountName
from seed_agents_ui.browser import StyledDiv
from seed_agents_ui.parts import download_link, each, fold
from seed_agents_ui.rich_text import copy_button, markdown, typed_text
from seed_agents_ui.row_info import info_button
from seed_agents_ui.tool_use import USUAL_ICONS, ToolUse, ToolViews, tool_row
from seed_agents_ui.trigger_card import TriggerView, trigger_card


@dataclass(frozen=True)
class AttachedFile:
    name: str
    size: str
    href: str = ""
    is_image: bool = False
    """`href` can be shown in place."""


@dataclass(frozen=True)
class Origin:
    """Who sent a message, and what with it."""

    account_id: str = ""
    context: str = ""
    """Lines about the sender's window that the model was given too."""
    files: Sequence[AttachedFile] = ()
    is_command: bool = False
    is_brief: bool = False
    """It is the task that a subagent was given."""


@dataclass(frozen=True)
class Versions:
    """The ways in which a conversation goes on from a point. An end has no link beyond it."""

    place: int
    """From 1."""
    count: int
    previous_href: str = ""
    next_href: str = ""


@dataclass(frozen=True)
class Row:
    kind: Literal["user", "assistant", "system", "error", "tool", "trigger", "activity", "command"] | str
    text: str = ""
    _: KW_ONLY
    key: str = ""
    """Unique in its conversation. A row keeps its elements, and so a selection in it, while it keeps this.

    In a plain list of rows, its place stands in for it.
    """
    order: float = 0
    """Sorts the rows that patches bring."""
    reasoning: str = ""
    live: bool = False
    """Not stored yet: a reply that is arriving, or a message that is being sent."""
    interrupted: bool = False
    failed: bool = False
    """Of the answer to a command."""
    clipped: bool = False
    """A tool's parts were left out, and opening it asks for them."""
    message_id: str = ""
    """The `id` that the composer gave a message, which this row confirms."""
    event_id: str = ""
    origin: Origin | None = None
    tool: ToolUse | None = None
    trigger: TriggerView | None = None
    versions: Versions | None = None


class _Message(StyledDiv):
    _stylesheet = "message_rows.css"
    _base_class = "sa-message"


class _Question(_Message):
    _stylesheet = "question_row.css"


def _file(file: Any) -> rx.Component:
    image = rx.el.a(
        rx.el.img(src=file.href, alt=file.name, decoding="async"),
        href=file.href,
        target="_blank",
        # A frame's sign-in does not reach a new tab.
        download=rx.Var("(globalThis.parent !== globalThis.self)"),
        title=file.name,
        class_name="sa-picture",
    )
    described = (rx.icon("file", size=16), rx.el.span(file.name), rx.el.small(file.size))
    other = download_link(*described, href=file.href, title=f"Download {file.name}", class_name="sa-file")
    return rx.cond(
        file.is_image, image, rx.cond(file.href, other, rx.el.span(*described, class_name="sa-file"))
    )


def _question(row: Any, buttons: rx.Component, account_id: Any) -> rx.Component:
    origin = row.origin
    context = fold(
        rx.el.summary(rx.icon("app-window", size=12), "Context"),
        rx.el.pre(origin.context, aria_label="What the model was told of the sender’s window", tab_index=0),
        class_name="sa-context",
    )
    files = rx.el.div(each(origin.files, _file), class_name="sa-files")
    # One that is still on its way can only be the reader's own.
    sender = rx.cond(row.live, account_id, origin.account_id | "").to(str)
    unsigned = rx.cond(origin.is_brief, rx.icon("clipboard-list", size=14), rx.icon("user", size=14))
    avatar = rx.cond(sender, AccountAvatar.create(account_id=sender), unsigned)
    name = AccountName.create(account_id=sender, with_id=True, class_name="sa-sender-name")
    return _Question.create(
        rx.el.div(
            rx.cond((sender != "") & (sender != account_id), name),
            rx.cond(origin.is_brief, rx.el.span("Brief", class_name="sa-sender-name")),
            rx.cond(origin & (origin.files.length() > 0), files),
            rx.el.div(typed_text(row.text, class_name="sa-bubble"), class_name="sa-said"),
            rx.cond(origin.context, context),
            rx.el.div(buttons, class_name="sa-question-foot"),
        ),
        rx.el.span(avatar, title=sender, data_account=sender, class_name="sa-sender"),
        class_name="sa-question",
        data_sending=row.live,
    )


def _reply(row: Any, last: rx.Var[bool] | bool, buttons: rx.Component) -> rx.Component:
    reasoning = rx.el.details(
        rx.el.summary("Reasoning", rx.icon("chevron-right", size=14)),
        markdown(row.reasoning),
        class_name="sa-reasoning",
    )
    interrupted = rx.el.span(rx.icon("circle-stop", size=14), "Interrupted", class_name="sa-interrupted")
    foot = rx.el.div(
        rx.cond(row.interrupted, interrupted),
        rx.cond(row.text, copy_button(row.text, label="Copy reply")),
        buttons,
        class_name="sa-reply-foot",
        data_live=row.live,
        data_last=last,
    )
    return _Message.create(
        rx.cond(row.reasoning, reasoning),
        markdown(row.text),
        foot,
        data_wordless=~row.text & ~row.interrupted,
    )


def _failure(
    row: Any, last: rx.Var[bool] | bool, info: rx.Component, on_retry: Any, can_retry: Any
) -> rx.Component:
    retry = on_retry and rx.el.button(
        rx.icon("rotate-cw", size=13), "Retry", type="button", on_click=on_retry
    )
    return rx.el.div(
        rx.icon("circle-alert", size=16),
        rx.el.span(row.text),
        *([rx.cond(rx.Var.create(last) & can_retry, retry)] if retry else []),
        info,
        class_name="sa-failure",
        role="note",
        aria_label="Error",
    )


def _answer(row: Any, info: rx.Component) -> rx.Component:
    icon = rx.cond(row.failed, rx.icon("circle-alert", size=16), rx.icon("square-terminal", size=16))
    return _Message.create(
        rx.el.div(icon, markdown(row.text), info, class_name="sa-answer", data_failed=row.failed),
        role="note",
        aria_label=rx.cond(row.failed, "The command failed", "The command’s answer"),
    )


def transcript_row(
    row: rx.Var[Row] | Row,
    last: rx.Var[bool] | bool = False,
    *,
    on_retry: Any = None,
    can_retry: rx.Var[bool] | bool = True,
    on_expand: Any = None,
    on_info: Any = None,
    account_id: Any = "",
    icons: Iterable[str] = USUAL_ICONS,
    tool_views: ToolViews | None = None,
    child_work: Callable[[Any], rx.Component] | None = None,
    actions: Callable[[Any], rx.Component] | None = None,
) -> rx.Component:
    """An error offers Retry when it is `last`. `account_id` is the reader's, and `icons` is for `tool_row`.

    `on_expand` gets the `event_id` of a clipped row that is opened, and `on_info` that of a row whose details
    are asked for. `child_work(row)` is drawn in an opened row of the kind `delegate`, and
    `actions(row)` below a stored message or reply.
    """
    entry: Any = rx.Var.create(row).to(Row)
    explain = on_info and on_info(entry.event_id)
    info = rx.cond(entry.event_id, info_button("Message details", explain)) if explain else rx.fragment()
    buttons = rx.fragment(rx.cond(entry.event_id, actions(entry)), info) if actions else info
    tool = tool_row(
        entry.tool,
        *([rx.cond(entry.tool.name == "delegate", child_work(entry))] if child_work else []),
        views=tool_views,
        icons=icons,
        pending=entry.clipped,
        on_need=on_expand and on_expand(entry.event_id),
        on_info=explain,
    )
    trigger = trigger_card(entry.trigger, rx.cond(entry.text, markdown(entry.text)), action=info)
    return rx.fragment(
        rx.match(
            entry.kind,
            ("user", _question(entry, buttons, account_id)),
            ("assistant", _reply(entry, last, buttons)),
            ("tool", tool),
            ("trigger", _Message.create(trigger)),
            ("error", _Message.create(_failure(entry, last, info, on_retry, can_retry))),
            ("command", _answer(entry, info)),
            ("activity", _Message.create(entry.text, class_name="sa-activity", role="status")),
            _Message.create(rx.el.div(entry.text, class_name="sa-note"), info, class_name="sa-system"),
        )
    )
