"""Where a run's time and tokens went."""

from typing import Any

import reflex as rx

from seed_agents_ui.browser import Styled, module
from seed_agents_ui.runs.views import Drawer


class _Timeline(Styled):
    library = module("run_timeline.tsx")
    tag = "RunTimeline"
    _stylesheet = "run_timeline.css"
    _base_class = "sa-timeline"

    timeline: rx.Var[Any]


def timeline_in(drawer: Any) -> rx.Component:
    return rx.cond(drawer.timeline, _Timeline.create(timeline=drawer.timeline))


def timeline_section(drawer: rx.Var[Drawer]) -> rx.Component:
    """For a turn that has no card."""
    shown: Any = drawer
    note = rx.cond(shown.note, rx.el.p(shown.note, class_name="sa-timeline-note"))
    return rx.el.section(rx.el.h3("Timeline of this turn"), note, timeline_in(drawer), aria_label="Timeline")
