"""One line for one use of a tool, which opens to its input and output."""

from dataclasses import dataclass
from typing import Any, Literal

import reflex as rx

from seed_agents_ui.browser import StyledElement

ToolKind = Literal["read", "write", "search", "execute", "delegate", "other"]

_LOOKS: dict[ToolKind, tuple[str, str]] = {
    "read": ("book-open", "blue"),
    "write": ("pencil-line", "jade"),
    "search": ("search", "cyan"),
    "execute": ("square-terminal", "amber"),
    "delegate": ("git-fork", "violet"),
}


@dataclass(frozen=True)
class ToolUse:
    name: str
    label: str
    kind: ToolKind = "other"
    subject: str = ""
    """What it acted on, such as an address or a query."""
    status: Literal["running", "done", "failed"] = "done"
    input: str = ""
    output: str = ""
    """The result, or the error of a use that failed."""


class _ToolRow(StyledElement):
    _stylesheet = "tool_row.css"
    _base_class = "sa-tool"


def _section(title: rx.Var[str] | str, text: rx.Var[str]) -> rx.Component:
    return rx.cond(text, rx.fragment(rx.el.dt(title), rx.el.dd(text)))


def tool_row(tool: rx.Var[ToolUse] | ToolUse, *, on_toggle: Any = None, **props: Any) -> rx.Component:
    """`on_toggle` fires when the person opens or closes the row."""
    use = rx.Var.create(tool).to(ToolUse)
    icons = [(kind, rx.icon(icon, size=14)) for kind, (icon, _) in _LOOKS.items()]
    colours = [(kind, colour) for kind, (_, colour) in _LOOKS.items()]
    status = rx.match(use.status, ("running", "Running…"), ("failed", "Failed"), "")
    return _ToolRow.create(
        rx.el.details(
            rx.el.summary(
                rx.match(use.kind, *icons, rx.icon("wrench", size=14)),
                rx.el.span(use.label, class_name="sa-tool-label"),
                rx.el.span(use.subject, class_name="sa-tool-subject"),
                rx.el.span(status, class_name="sa-tool-status"),
                rx.icon("chevron-right", size=14, class_name="sa-tool-chevron"),
                on_click=[] if on_toggle is None else on_toggle,
            ),
            rx.el.dl(
                _section("Input", use.input),
                _section(rx.cond(use.status == "failed", "Error", "Output"), use.output),
            ),
        ),
        data_status=use.status,
        data_accent_color=rx.match(use.kind, *colours, "gray"),
        **props,
    )
