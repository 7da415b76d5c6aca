"""Checkboxes for the tools that ask for approval before they run."""

from typing import Any

import reflex as rx

from seed_agents_ui.shell import item_list
from seed_agents_ui.tools.lines import Line


def ask_first_list(
    groups: Any, *, asking: Any, in_channels: Any, read_only: Any = False, on_tool: Any, on_channels: Any
) -> rx.Component:
    """`groups` are `AskGroup`s, and `asking` the names that are ticked. `on_tool` gets a name and a bool."""

    def box(label: Any, *, title: Any = "", **props: Any) -> rx.Component:
        control = rx.el.input(type="checkbox", disabled=read_only, **props)
        return rx.el.label(control, rx.el.span(label), title=title)

    def option(tool: Any) -> rx.Component:
        ticked = asking.contains(tool.name)
        return box(tool.label, title=tool.hint, checked=ticked, on_change=on_tool(tool.name, ~ticked))

    def row(title: Any, *boxes: rx.Component) -> rx.Component:
        return Line.create(
            rx.el.strong(title),
            rx.el.div(*boxes),
            role="group",
            aria_label=f"Ask first: {title}",
            class_name="sa-ask-group",
        )

    channels = box(
        "Also ask before running code, publishing, writing triggers or tools, and calling MCP",
        checked=in_channels,
        on_change=on_channels(~in_channels),
    )
    return item_list(
        rx.foreach(groups, lambda group: row(group.title, rx.foreach(group.options, option))),
        row("In chat channels", channels),
    )
