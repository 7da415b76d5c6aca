"""The palette from which a person runs an agent's tools."""

from dataclasses import dataclass, field
from typing import Any

import reflex as rx
from reflex.event import no_args_event_spec

from seed_agents_ui.browser import Styled, StyledElement, module
from seed_agents_ui.json_form import schema_form

_LABEL = "Run a tool"


@dataclass(frozen=True)
class RunnableTool:
    name: str = ""
    label: str = ""
    summary: str = ""


@dataclass(frozen=True)
class ToolForm:
    tool: RunnableTool = RunnableTool()
    schema: dict[str, Any] = field(default_factory=dict)
    draft: str = ""
    """See `schema_form`."""


@dataclass(frozen=True)
class Setback:
    """Why the form is still open."""

    message: str = ""
    problems: list[str] = field(default_factory=list)
    row_href: str = ""


class _Wrench(StyledElement):
    _stylesheet = "wrench.css"


class _Anchor(_Wrench):
    # Reflex's own link would drop the query of the page's address.
    tag = "a"

    href: rx.Var[str]


class _Palette(Styled):
    library = module("wrench.tsx")
    tag = "WrenchPalette"
    _stylesheet = "wrench.css"
    _base_class = "sa-wrench"

    label: rx.Var[str]
    on_close: rx.EventHandler[no_args_event_spec]


def wrench_button(*, is_open: Any, disabled_because: Any, on_click: Any, **props: Any) -> rx.Component:
    """While disabled it can still be focused or tapped, which shows the reason."""
    button = rx.el.button(
        rx.icon("wrench", size=16),
        type="button",
        aria_label=_LABEL,
        aria_description=disabled_because,
        aria_expanded=is_open,
        aria_disabled=disabled_because != "",
        on_click=rx.cond(disabled_because, rx.prevent_default, on_click),
        class_name="sa-composer-tool",
    )
    tip = rx.el.span(rx.cond(disabled_because, disabled_because, _LABEL), role="tooltip")
    return _Wrench.create(button, tip, class_name="sa-wrench-button", **props)


def wrench_palette(
    *,
    tools: Any,
    form: Any,
    setback: Any,
    loading: Any,
    running: Any,
    disabled_because: Any,
    on_choose: Any,
    on_run: Any,
    on_close: Any,
    **props: Any,
) -> rx.Component:
    """Lists `tools` until `form` names one. `on_choose` gets a name, or "" to go back; `on_run` the input."""
    chosen = form.tool.name != ""
    header = rx.el.header(
        rx.cond(chosen, _icon_button("All tools", "chevron-left", on_click=on_choose(""))),
        rx.el.h2(rx.cond(chosen, form.tool.label, _LABEL)),
        rx.el.p(rx.cond(chosen, form.tool.summary, "The agent sees the result on its next turn.")),
        _icon_button("Close the tools", "x", on_click=on_close),
    )
    footer = rx.el.footer(
        rx.el.span(rx.cond(running, "Running…", disabled_because), role="status"),
        rx.button("Run", type="submit", loading=running, disabled=running | (disabled_because != "")),
    )
    row = rx.cond(setback.row_href, _Anchor.create("Show it in the chat", href=setback.row_href))
    note = rx.cond(
        setback.message, rx.el.div(rx.el.p(setback.message, " ", row), role="alert", class_name="sa-problem")
    )
    filled = schema_form(
        form.schema,
        note,
        footer,
        draft=form.draft,
        problems=setback.problems,
        disabled=running | (disabled_because != ""),
        auto_focus=True,
        on_submit=on_run,
    )
    return _Palette.create(
        header,
        rx.cond(chosen, filled, _list(tools, loading, note, on_choose)),
        label=_LABEL,
        on_close=on_close,
        **props,
    )


def _list(tools: Any, loading: Any, note: rx.Component, on_choose: Any) -> rx.Component:
    def entry(tool: Any, index: Any) -> rx.Component:
        return rx.el.button(
            rx.el.strong(tool.label),
            rx.el.span(tool.summary),
            type="button",
            key=tool.name,
            auto_focus=index == 0,
            on_click=on_choose(tool.name),
        )

    waiting = rx.el.div(rx.spinner(size="1"), "Looking for more tools…", role="status")
    return rx.el.div(rx.foreach(tools, entry), rx.cond(loading, waiting), note, class_name="sa-wrench-tools")


def _icon_button(label: str, icon: str, **props: Any) -> rx.Component:
    return rx.el.button(
        rx.icon(icon, size=16), type="button", aria_label=label, class_name="sa-composer-tool", **props
    )
