"""One line for one use of a tool, which opens to what it was given and what came of it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import reflex as rx

from seed_agents_ui.browser import StyledDiv
from seed_agents_ui.parts import Part, fold, link, parts
from seed_agents_ui.row_info import info_button

ToolKind = Literal["read", "write", "search", "execute", "delegate", "other"]

_COLOURS = {"read": "blue", "write": "jade", "search": "cyan", "execute": "amber", "delegate": "violet"}
USUAL_ICONS = ("book-open", "pencil-line", "search", "globe", "square-terminal", "git-fork")


@dataclass(frozen=True)
class ToolUse:
    name: str
    label: str = ""
    """Shown in place of `name`."""
    kind: ToolKind = "other"
    """Decides its colour."""
    icon: str = "wrench"
    """A Lucide name, which must be among the `icons` of `tool_row`."""
    subject: str = ""
    """What it acted on, such as an address or a query."""
    status: Literal["running", "done", "failed", "interrupted"] | str = "done"
    outcome: str = ""
    """A few words at the end of the line, in place of the status."""
    href: str = ""
    """Where its subject can be opened."""
    by_person: bool = False
    parts: Sequence[Part] = ()
    output_tail: str = ""
    """The end of what it has printed so far. It shows without the row being opened."""
    data: Mapping[str, Any] | None = None
    """Whatever a view of this tool needs."""


ToolViews = Mapping[str, Callable[[Any], rx.Component]]
"""By a tool's name, what draws a var of its `ToolUse`."""


class _ToolRow(StyledDiv):
    _stylesheet = "tool_row.css"
    _base_class = "sa-tool"


def _summary(use: Any, icons: Iterable[str]) -> rx.Component:
    status = rx.match(
        use.status, ("running", "Running…"), ("failed", "Failed"), ("interrupted", "Interrupted"), ""
    )
    return rx.el.summary(
        rx.el.span(
            rx.match(
                use.icon, *((name, rx.icon(name, size=14)) for name in icons), rx.icon("wrench", size=14)
            ),
            rx.el.span(use.label | use.name),
            class_name="sa-tool-label",
            data_accent_color=rx.match(use.kind, *_COLOURS.items(), "gray"),
        ),
        rx.cond(use.by_person, rx.el.span("You", title="Run by a person", class_name="sa-tool-you")),
        rx.el.span(use.subject, title=use.subject, class_name="sa-tool-subject"),
        rx.el.span(rx.cond(use.outcome, use.outcome, status), class_name="sa-tool-status"),
        rx.icon("chevron-right", size=14, class_name="sa-tool-chevron"),
    )


def tool_row(
    tool: rx.Var[ToolUse] | ToolUse,
    *extra: rx.Component,
    views: ToolViews | None = None,
    icons: Iterable[str] = USUAL_ICONS,
    pending: Any = False,
    on_need: Any = None,
    on_info: Any = None,
    **props: Any,
) -> rx.Component:
    """`extra` shows below its parts, and like them exists only while the row is open.

    The one of `views` that has the tool's name shows below the line, open or not.
    A row that is `pending` has not been given its parts yet, and fires `on_need` once it is opened.
    """
    use: Any = rx.Var.create(tool).to(ToolUse)
    name = f"Open {use.subject}"
    target = link(
        rx.icon("arrow-up-right", size=14),
        href=use.href,
        aria_label=name,
        title=name,
        class_name="sa-icon-button sa-small",
    )
    waiting = rx.cond(pending, rx.el.div(rx.spinner(size="1"), role="status", aria_label="Loading"))
    return _ToolRow.create(
        fold(
            _summary(use, icons),
            parts(use.parts, waiting, *extra),
            pending=pending,
            **({} if on_need is None else {"on_need": on_need}),
        ),
        rx.el.div(
            rx.cond(use.href, target),
            *([] if on_info is None else [info_button("Tool call details", on_info)]),
            class_name="sa-tool-actions",
        ),
        *(
            rx.cond(use.name == tool_name, rx.el.div(draw(use), class_name="sa-tool-view"))
            for tool_name, draw in (views or {}).items()
        ),
        rx.cond(use.output_tail, rx.el.pre(rx.el.code(use.output_tail), aria_label="Output so far")),
        data_status=use.status,
        data_tool=use.name,
        **props,
    )
