from dataclasses import replace
from typing import Any

import reflex as rx

from gallery.frame import specimen
from gallery.shows.tools import SEARCH, WEATHER, weather_view
from seed_agents_ui import (
    ActivityLine,
    CallField,
    ContextUse,
    Drawer,
    RunLine,
    RunView,
    Script,
    ScriptCall,
    Timeline,
    TimelineRow,
    TimeShare,
    Wait,
    run_card,
)

_AT = 1_767_258_000_000


def _bar(label: str, kind: str, start: int, end: int, **more: Any) -> TimelineRow:
    return TimelineRow(f"{label} {start}", label, kind, _AT + start, _AT + end, **more)


_FROST = [
    _bar("small-model", "model", 2400, 4100, tokens="2.1k", cost="$0.0021"),
    _bar("Search", "tool", 4100, 7300, detail="last frost"),
    _bar("small-model", "model", 7300, 9800, tokens="4.9k", cost="$0.0054"),
]
_TIMELINE = Timeline(
    _AT,
    _AT + 14_000,
    rows=[
        _bar("large-model", "model", 0, 2400, tokens="5.2k", cost="$0.019"),
        _bar("Waiting for children", "wait", 2400, 9800),
        _bar("Find the last frost", "run", 2400, 9800, tokens="7k", cost="$0.0075", rows=_FROST),
        _bar("large-model", "model", 9800, 14_000, tokens="6.2k", cost="$0.028"),
    ],
    shares=[TimeShare("model", "Models", 10_800), TimeShare("tool", "Tools", 3200)],
    summary="18.4k tokens · $0.055",
)
_DRAWERS = [
    Drawer("calls", "Tool calls", calls=[ScriptCall("1", SEARCH), ScriptCall("2", WEATHER)]),
    Drawer("script", "Script", scripts=[Script("1", "", 'await ctx.call("search", {query: "last frost"});')]),
    Drawer("activity", "Activity", activity=[ActivityLine("1", _AT, "Found the frost dates", tone="good")]),
    Drawer("timeline", "Timeline", timeline=_TIMELINE),
]
PLANNING = RunView(
    "planning",
    "Plan the spring beds",
    can_cancel=True,
    tally="1 of 3 steps",
    tokens="18.4k tokens",
    cost="$0.055",
    context=ContextUse(34, "68k of 200k tokens"),
    drawers=_DRAWERS,
    lines=[
        RunLine("frost", "Find the last frost", "done", started_at=_AT, finished_at=_AT + 12_000),
        RunLine("seeds", "Compare suppliers", "running"),
        RunLine("peas", "Peas and beans", "running", depth=1, detail="Reading prices", percent=60),
        RunLine("roots", "Root crops", "queued", depth=1),
        RunLine("write", "Write the calendar"),
    ],
)
_WAITING = {
    "order": Wait("order", "answer", "Order 12 packets for €38?", run_id="order", signal="approve"),
    "tidy": Wait(
        "tidy", "approval", "Run this code?", run_id="tidy", call=[CallField("code", "rm drafts/*.md")]
    ),
    "survey": Wait("survey", "budget", "Paused at its budget of 200k tokens", run_id="survey"),
}
_LIVE = {
    "planning": PLANNING,
    "order": RunView("order", "Order seeds", "waiting", can_cancel=True, waits=[_WAITING["order"]]),
    "tidy": RunView("tidy", "Tidy the notes", "waiting", waits=[_WAITING["tidy"]]),
    "survey": RunView("survey", "Survey every catalogue", "waiting", waits=[_WAITING["survey"]]),
}


class Runs(rx.State):
    live: dict[str, RunView] = _LIVE

    @rx.event
    def cancel(self, run_id: str) -> None:
        self.live[run_id] = RunView(run_id, _LIVE[run_id].title, "canceled")

    @rx.event
    def signal(self, run_id: str, signal: str, payload: str) -> None:
        heard = RunLine("heard", f"Heard “{signal}”", "done", detail=payload)
        self.live[run_id] = RunView(run_id, _LIVE[run_id].title, "done", lines=[heard])

    @rx.event
    def decide(self, run_id: str, _approval_id: str, approve: bool) -> None:
        self.live[run_id] = RunView(run_id, _LIVE[run_id].title, "done", "Approved" if approve else "Denied")

    @rx.event
    def start_over(self) -> None:
        self.reset()


def _card(run: rx.Var[RunView]) -> rx.Component:
    return run_card(
        run,
        tool_views={"weather": weather_view},
        on_cancel=Runs.cancel,
        on_signal=Runs.signal,
        on_decide=Runs.decide,
    )


def show() -> list[rx.Component]:
    steps = [
        RunLine("fetch", "Fetch the price list", "failed", problem="It answered 503."),
        RunLine("sum", "Add it up", "skipped"),
    ]
    ended = [
        RunView("done", "Sort the harvest log", "done", started_at=_AT, finished_at=_AT + 94_000),
        RunView(
            "failed", "Price the order", "failed", lines=steps, error="The supplier could not be reached."
        ),
        RunView("unmet", "Label the trays", "done", unmet="It ended without printing the labels."),
        RunView("canceled", "Redraw the plot", "canceled"),
    ]
    again = rx.button("Start over", on_click=Runs.start_over, size="1", variant="soft", align_self="end")
    return [
        specimen(
            "Running",
            "Fold it, cancel it, or open a drawer to see where its time went.",
            _card(Runs.live["planning"]),
        ),
        specimen(
            "Waiting",
            "For an answer, an approval or more budget.",
            rx.foreach(list(_WAITING), lambda key: _card(Runs.live[key])),
            again,
        ),
        specimen(
            "Queued", "Nothing has happened yet.", run_card(RunView("queued", "Weekly summary", "queued"))
        ),
        specimen("Ended", "Done, failed, incomplete and canceled.", *map(run_card, ended)),
        specimen(
            "Read-only", "With no handlers it has no buttons.", run_card(replace(_LIVE["order"], key="seen"))
        ),
    ]
