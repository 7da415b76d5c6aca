"""The pieces that the rest of a run card is made of."""

from collections.abc import Callable
from typing import Any

import reflex as rx
from reflex.event import EventChain
from reflex.vars import FunctionVar

from seed_agents_ui.browser import Scripted, StyledDiv, module, render_prop
from seed_agents_ui.runs.views import Status

_LOOKS: dict[Status, tuple[str, str]] = {
    "pending": ("circle", "Not started"),
    "queued": ("circle-dashed", "Queued"),
    "running": ("loader-circle", "Running"),
    "waiting": ("circle-pause", "Waiting"),
    "done": ("circle-check", "Done"),
    "failed": ("circle-x", "Failed"),
    "skipped": ("circle-minus", "Skipped"),
    "canceled": ("circle-slash", "Canceled"),
}


class Box(StyledDiv):
    _stylesheet = "run_card.css"


class _Part(Scripted):
    library = module("run_card.tsx")


class _TimeSpan(Scripted):
    library = module("clock.tsx")
    tag = "TimeSpan"

    start: rx.Var[int]
    end: rx.Var[int]


class _Each(_Part):
    tag = "Each"

    items: rx.Var[Any]
    draw: rx.Var[Any]


class _Kept(_Part):
    tag = "Kept"

    name: rx.Var[str]
    draw: rx.Var[Any]


def time_span(start: Any, end: Any) -> rx.Component:
    """Ticks in the browser while either is 0, which stands for now."""
    return _TimeSpan.create(start=start, end=end, class_name="sa-run-time")


def keyed(items: Any, draw: Callable[[Any], rx.Component], kind: type) -> rx.Component:
    """Like `each`, but an item is drawn again only when it changes."""
    return _Each.create(items=items, draw=render_prop(draw, **{f"a{kind.__name__}": kind}))


def kept(key: Any, name: str, draw: Callable[[Any, Callable[[Any], Any]], rx.Component]) -> rx.Component:
    """A choice that the browser remembers. `draw` gets it, and what makes a handler that toggles a value."""

    def with_handlers(chosen: rx.Var, toggle: rx.Var) -> rx.Component:
        return draw(
            chosen, lambda value: rx.Var(f"(() => {toggle!s}({value!s}))").to(FunctionVar, EventChain)
        )

    arguments = {name: str, f"{name}Toggle": str}
    return _Kept.create(name=f"{key}:{name}", draw=render_prop(with_handlers, **arguments))


def status_word(status: Any) -> Any:
    return rx.match(status, *[(name, word) for name, (_, word) in _LOOKS.items()], "")


def status_icon(status: Any) -> rx.Component:
    icons = [(name, rx.icon(icon, size=16)) for name, (icon, _) in _LOOKS.items()]
    label = status_word(status)
    return rx.el.span(
        rx.match(status, *icons, rx.fragment()),
        role="img",
        aria_label=label,
        title=label,
        class_name="sa-run-icon",
        data_status=status,
    )
