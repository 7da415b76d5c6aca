"""The inside of a run card's drawers."""

from collections.abc import Iterable
from typing import Any

import reflex as rx

from seed_agents_ui.browser import Scripted, module
from seed_agents_ui.live_parts import live_part
from seed_agents_ui.rich_text import code_block
from seed_agents_ui.runs.parts import keyed
from seed_agents_ui.runs.timeline import timeline_in
from seed_agents_ui.runs.views import ActivityLine, Drawer, Script, ScriptCall
from seed_agents_ui.tool_use import ToolViews, tool_row


class _TimeOfDay(Scripted):
    library = module("clock.tsx")
    tag = "TimeOfDay"

    at: rx.Var[int]


def open_drawer(drawer: Any, views: ToolViews | None, icons: Iterable[str]) -> rx.Component:
    return live_part(drawer.key, lambda part: _contents(part, views, icons), Drawer, given=drawer)


def _contents(drawer: Any, views: ToolViews | None, icons: Iterable[str]) -> rx.Component:
    return rx.el.div(
        rx.el.div(
            rx.cond(drawer.note, rx.el.p(drawer.note, class_name="sa-run-note")),
            keyed(drawer.scripts, _script, Script),
            keyed(drawer.calls, lambda call: tool_row(call.use, views=views, icons=icons), ScriptCall),
            keyed(drawer.activity, _activity, ActivityLine),
            timeline_in(drawer),
        ),
        role="region",
        aria_label=drawer.label,
        tab_index=0,
        class_name="sa-run-drawer",
        data_tail=drawer.activity.length() > 0,
    )


def _script(script: Any) -> rx.Component:
    title = rx.cond(script.title, rx.el.p(script.title, class_name="sa-run-note"))
    return rx.fragment(title, code_block(script.source, "javascript"))


def _activity(line: Any) -> rx.Component:
    return rx.el.div(
        _TimeOfDay.create(at=line.at),
        rx.el.span(rx.cond(line.source, rx.el.b(line.source, " ")), line.text),
        class_name="sa-run-entry",
        data_tone=line.tone,
    )
