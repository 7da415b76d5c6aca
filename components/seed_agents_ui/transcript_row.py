"""One entry of a conversation, drawn by who it came from."""

from dataclasses import dataclass
from typing import Any, Literal

import reflex as rx

from seed_agents_ui.browser import StyledElement
from seed_agents_ui.markdown import copy_button, markdown
from seed_agents_ui.tool_row import ToolUse, tool_row


@dataclass(frozen=True)
class Row:
    key: str
    """Unique in its conversation. A row keeps its elements, and so a selection in it, while it keeps this."""
    order: float
    kind: Literal["user", "assistant", "system", "error", "tool", "activity"] | str
    text: str = ""
    reasoning: str = ""
    live: bool = False
    """Not stored yet: a reply that is arriving, or a message that is being sent."""
    interrupted: bool = False
    clipped: bool = False
    """Part of it was left out, and opening it asks for the whole."""
    message_id: str = ""
    """The `id` that the composer gave a message, which this row confirms."""
    tool: ToolUse | None = None


class _Message(StyledElement):
    _stylesheet = "message_rows.css"
    _base_class = "sa-message"


def _bubble(row: Any) -> rx.Component:
    return rx.el.div(row.text, class_name="sa-bubble", dir="auto", data_sending=row.live)


def _reply(row: Any, last: rx.Var[bool] | bool) -> rx.Component:
    reasoning = rx.el.details(
        rx.el.summary("Reasoning", rx.icon("chevron-right", size=14)),
        markdown(row.reasoning),
        class_name="sa-reasoning",
    )
    interrupted = rx.el.span(rx.icon("circle-stop", size=14), "Interrupted", class_name="sa-interrupted")
    foot = rx.el.div(
        rx.cond(row.interrupted, interrupted),
        copy_button(row.text, label="Copy reply"),
        class_name="sa-reply-foot",
        data_live=row.live,
        data_last=last,
    )
    return _Message.create(
        rx.cond(row.reasoning, reasoning), markdown(row.text), rx.cond(row.text | row.interrupted, foot)
    )


def _failure(row: Any, last: rx.Var[bool] | bool, on_retry: Any) -> rx.Component:
    retry = on_retry and rx.el.button(
        rx.icon("rotate-cw", size=13), "Retry", type="button", on_click=on_retry
    )
    return rx.el.div(
        rx.icon("circle-alert", size=16),
        rx.el.span(row.text),
        *([rx.cond(last, retry)] if retry else []),
        class_name="sa-failure",
        role=rx.cond(last, "alert", "note"),
    )


def transcript_row(
    row: rx.Var[Row] | Row, last: rx.Var[bool] | bool = False, *, on_retry: Any = None, on_expand: Any = None
) -> rx.Component:
    """An error offers Retry when it is `last`. `on_expand` gets the key of a clipped row that is opened."""
    entry = rx.Var.create(row).to(Row)
    expand = on_expand and rx.cond(entry.clipped, on_expand(entry.key), rx.noop())
    return rx.fragment(
        rx.match(
            entry.kind,
            ("user", _Message.create(_bubble(entry))),
            ("assistant", _reply(entry, last)),
            ("tool", tool_row(entry.tool, on_toggle=expand)),
            ("error", _Message.create(_failure(entry, last, on_retry))),
            ("activity", _Message.create(entry.text, class_name="sa-activity", role="status")),
            _Message.create(rx.el.div(entry.text, class_name="sa-note")),
        )
    )
