"""A chat's run cards and handoffs. Its page's `on_load` includes `RunsState.watch`."""

from typing import Any

import reflex as rx

from seed_agents.state.runs.page import RunsState
from seed_agents_ui.handoff import ChatLink, Handoff, handoff_card, successor_note
from seed_agents_ui.live_parts import live_part, live_parts
from seed_agents_ui.runs import (
    ContextUse,
    Drawer,
    RunLine,
    RunView,
    context_meter,
    context_warning,
    pinned_cards,
    run_card,
    run_lines,
    timeline_section,
)

_ACTIONS = {"on_cancel": RunsState.cancel, "on_signal": RunsState.signal, "on_decide": RunsState.decide}
_IN_LOG: dict[str, Any] = {"margin_block": "6px"}


def with_runs(page: rx.Component, session_id: Any) -> rx.Component:
    """Everything else in this module works only inside this."""
    return live_parts(page, scope=session_id, patch=RunsState.patch, on_want=RunsState.want)


def above_composer() -> rx.Component:
    return rx.fragment(
        live_part("pinned", lambda runs: pinned_cards(runs, **_ACTIONS), list[RunView]),
        live_part("successor", successor_note, ChatLink),
        live_part("context", context_warning, ContextUse),
    )


def context_badge() -> rx.Component:
    return live_part("context", context_meter, ContextUse)


def work_row(row: Any) -> rx.Component:
    """A row of kind `run` or `handoff`."""
    waiting = rx.skeleton(height="72px", **_IN_LOG)
    card = live_part(row.key, lambda run: run_card(run, **_ACTIONS, **_IN_LOG), RunView, loading=waiting)
    handoff = live_part(
        f"handoff/{row.key}", lambda view: handoff_card(view, **_IN_LOG), Handoff, loading=waiting
    )
    return rx.fragment(rx.cond(row.kind == "run", card, handoff))


def turn_timeline(key: Any) -> rx.Component:
    return rx.cond(key, live_part(key, timeline_section, Drawer))


def child_work(row: Any) -> rx.Component:
    """What the child of a `delegate` row is doing."""
    return live_part(
        f"child/{row.order}", lambda lines: run_lines(lines, on_cancel=RunsState.cancel), list[RunLine]
    )
