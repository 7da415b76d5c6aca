"""The card itself, and the slot that pins cards above a composer."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import reflex as rx

from seed_agents_ui.browser import Styled, module
from seed_agents_ui.buttons import icon_button
from seed_agents_ui.parts import each
from seed_agents_ui.runs.drawers import open_drawer
from seed_agents_ui.runs.lines import run_lines
from seed_agents_ui.runs.meter import context_meter
from seed_agents_ui.runs.parts import Box, kept, keyed, status_word, time_span
from seed_agents_ui.runs.views import RunView, Wait
from seed_agents_ui.runs.waits import wait_row
from seed_agents_ui.tool_use import USUAL_ICONS, ToolViews


class _Card(Box):
    _base_class = "sa-run"


class _Pinned(Styled):
    library = module("pinned_slot.tsx")
    tag = "PinnedSlot"
    alias = "SeedPinnedSlot"
    _stylesheet = "run_card.css"
    _base_class = "sa-run-pinned"


def run_card(
    run: rx.Var[RunView] | RunView,
    *,
    tool_views: ToolViews | None = None,
    icons: Iterable[str] = USUAL_ICONS,
    on_cancel: Any = None,
    on_signal: Any = None,
    on_decide: Any = None,
    **props: Any,
) -> rx.Component:
    """`on_cancel(run_id)` cancels the run or a child. `on_signal(run_id, signal, payload)` answers a wait
    or resumes a pause; `payload` is JSON text, or empty. `on_decide(run_id, approval_id, approve)`
    answers a call that asks first. A button shows only if its handler is given.
    """
    view = rx.Var.create(run).to(RunView)
    inside = partial(open_drawer, views=tool_views, icons=icons)
    waits = rx.el.div(
        keyed(view.waits, lambda wait: wait_row(wait, on_signal, on_decide), Wait), class_name="sa-run-waits"
    )

    def draw(folded: Any, toggle: Callable[[Any], Any]) -> rx.Component:
        fold = icon_button(
            "chevron-down",
            rx.cond(folded, "Expand run", "Collapse run"),
            small=True,
            aria_expanded=~folded,
            on_click=toggle('"yes"'),
        )
        drawers = kept(view.key, "drawer", lambda chosen, choose: _drawers(view, chosen, choose, inside))
        return rx.fragment(
            _head(view, fold, on_cancel),
            rx.cond(~folded & (view.lines.length() > 0), run_lines(view.lines, on_cancel=on_cancel)),
            rx.cond(view.error, _problem("circle-alert", view.error, "error")),
            rx.cond(view.unmet, _problem("triangle-alert", view.unmet, "unmet")),
            waits,
            rx.cond(~folded, drawers),
        )

    return _Card.create(
        kept(view.key, "folded", draw),
        role="group",
        tab_index=-1,
        aria_label=f"Run: {view.title}",
        data_status=view.status,
        **props,
    )


def pinned_cards(
    runs: rx.Var[Sequence[RunView]],
    *,
    on_cancel: Any = None,
    on_signal: Any = None,
    on_decide: Any = None,
    **props: Any,
) -> rx.Component:
    """They take at most 40% of the window's height. A leaving card's focus goes to the field below."""
    cards = keyed(
        runs,
        lambda run: run_card(run, on_cancel=on_cancel, on_signal=on_signal, on_decide=on_decide),
        RunView,
    )
    return _Pinned.create(cards, **props)


def _head(view: Any, fold: rx.Component, on_cancel: Any) -> rx.Component:
    cancel = on_cancel and rx.el.button(
        "Cancel",
        type="button",
        aria_label="Cancel run",
        title="Cancel this run and everything it started",
        class_name="sa-run-button",
        on_click=on_cancel(view.key),
    )
    return rx.el.div(
        fold,
        rx.el.strong(view.title, title=view.title),
        rx.el.span(view.tally, class_name="sa-run-detail"),
        rx.cond(view.started_at, time_span(view.started_at, view.finished_at)),
        rx.el.span(
            view.status_label | status_word(view.status), class_name="sa-run-pill", data_status=view.status
        ),
        *([rx.cond(view.can_cancel, cancel)] if cancel else []),
        class_name="sa-run-head",
    )


def _problem(icon: str, text: Any, kind: str) -> rx.Component:
    return rx.el.div(rx.icon(icon, size=16), rx.el.p(text), class_name="sa-run-problem", data_kind=kind)


def _drawers(
    view: Any, chosen: Any, choose: Callable[[Any], Any], inside: Callable[[Any], rx.Component]
) -> rx.Component:
    def handle(drawer: Any) -> rx.Component:
        return rx.el.button(
            drawer.label,
            type="button",
            class_name="sa-run-button",
            aria_expanded=chosen == drawer.key,
            on_click=choose(drawer.key),
        )

    spent = rx.el.span(
        rx.el.span(view.tokens, class_name="sa-run-tokens"),
        rx.cond(view.cost, rx.el.span(view.cost, class_name="sa-run-cost")),
        class_name="sa-run-spent",
    )
    return rx.fragment(
        rx.el.div(
            each(view.drawers, handle),
            rx.cond(view.tokens | view.cost, spent),
            rx.cond(view.context, context_meter(view.context)),
            class_name="sa-run-foot",
        ),
        each(view.drawers, lambda drawer: rx.cond(chosen == drawer.key, inside(drawer))),
    )
