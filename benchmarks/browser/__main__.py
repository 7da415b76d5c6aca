"""Prints the browser's figures as a Markdown table."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from anyio.from_thread import start_blocking_portal
from playwright.sync_api import TimeoutError as TooSlow
from playwright.sync_api import sync_playwright

from benchmarks.browser import chats, inputs, viewers
from benchmarks.browser.peer import running_chainlit
from benchmarks.browser.sites import FullPage, Panel, Site
from benchmarks.table import figure, print_table, ratio
from seed_agents.cli.supervisor import interrupt_on_sigterm
from tests.support.chromium import launch
from tests.support.model_server import scripted_model
from tests.support.product import Product

Line = tuple[str, str, str]
"""What a figure is, its unit and its target."""
ALL, OURS, SITE = ("Site", "Panel", "Chainlit"), ("Site", "Panel"), ("Site",)


@dataclass
class Measurement:
    group: str
    title: str
    run: Callable[[Any], chats.Figures]
    lines: Sequence[Line]
    of: Sequence[str] = ALL


_OPEN = [("CPU", "s", "0.9 s"), ("last message visible", "s", "1.5 s")]
_STREAM = [("CPU", "s", "2 s"), ("longest task", "ms", "50 ms"), ("last token to its paint", "s", "0.14 s")]
_LARGE = [(name, unit, "") for name, unit, _ in _STREAM]
_LARGE += [("CPU to reopen", "s", ""), ("longest task in that", "ms", "")]
_BUNDLES = [
    ("first page's JavaScript", "kB", "400 kB"),
    ("its CSS", "kB", ""),
    ("a chat's JavaScript, with the editor", "kB", "600 kB"),
]
_CLICKS = [
    line
    for what in inputs.CLICKS
    for line in ((f"{what}, first response", "ms", "100 ms"), (f"{what}, whole result", "ms", ""))
]
_IDLE = [(f"traffic in {chats.IDLE_SECONDS} s", "B", "heartbeats")]
_PASTE = [("CPU, 40 kB", "s", ""), ("CPU, 160 kB (too long to send)", "s", "")]
_VIEWERS = [("web process's CPU", "cores", "1 core"), ("last viewer's lag", "s", "")]
_TOKENS = f"{chats.STREAM_TOKENS:,} tokens at {chats.STREAM_RATE}/s"
_DELAY = f"{inputs.DELAY_SECONDS * 1000:.0f} ms"

MEASUREMENTS = [
    Measurement("bundles", "Gzipped", chats.bundles, _BUNDLES),
    Measurement("open", "Open 2,000 events", partial(chats.opening, events=2000), _OPEN),
    Measurement("open", "Open 10,000 events", partial(chats.opening, events=10_000), _OPEN, OURS),
    Measurement("stream", f"{_TOKENS}, empty chat", partial(chats.streaming, events=0), _STREAM),
    Measurement("stream", "The same after 2,000 events", partial(chats.streaming, events=2000), _STREAM),
    Measurement("idle", "Idle on 2,000 events", chats.idling, _IDLE, OURS),
    Measurement("clicks", "Click", partial(inputs.clicking, delayed=False), _CLICKS, SITE),
    Measurement("viewers", f"{viewers.VIEWERS} viewers of a reply", viewers.viewing, _VIEWERS, SITE),
    *(
        Measurement("large", f"100 kB {kind} in 5 s", partial(chats.large_reply, kind=kind), _LARGE, OURS)
        for kind in chats.LARGE_REPLIES
    ),
    Measurement("paste", "Paste 20,000 lines", inputs.pasting, _PASTE, OURS),
    Measurement("delay", f"Click, {_DELAY} away", partial(inputs.clicking, delayed=True), _CLICKS, SITE),
]
GROUPS = list(dict.fromkeys(each.group for each in MEASUREMENTS))
WITH_TARGETS = GROUPS[: GROUPS.index("large")]


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.browser", description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"all, or any of {', '.join(GROUPS)}", default=WITH_TARGETS)
    parser.add_argument("--panel", action="store_true", help="also measure the panel")
    parser.add_argument("--peer", action="store_true", help="also measure Chainlit, installing it if need be")
    options = parser.parse_args()
    if unknown := set(options.rows) - {"all", *GROUPS}:
        parser.error(f"no such rows: {', '.join(sorted(unknown))}")
    chosen = [each for each in MEASUREMENTS if {"all", each.group} & set(options.rows)]

    interrupt_on_sigterm()
    with ExitStack() as held:
        folder = Path(held.enter_context(TemporaryDirectory()))
        product = held.enter_context(Product(folder / "data"))
        portal = held.enter_context(start_blocking_portal())
        browser = launch(held.enter_context(sync_playwright()))
        kinds = [FullPage, Panel] if options.panel else [FullPage]
        ours = [kind(browser, scripted_model(title=None), product, portal) for kind in kinds]
        for site in ours:
            held.callback(site.account.run, site.account.client.aclose)
        sites: list[Site] = [*ours]
        if options.peer:
            sites.append(held.enter_context(running_chainlit(browser, scripted_model(title=None), folder)))
        names = [site.name for site in sites] + ["Site / Chainlit"] * options.peer
        rows = (row for each in chosen for row in _rows(each, sites, with_ratio=options.peer))
        print_table(["Browser", "Target", *names], rows)


def _rows(measurement: Measurement, sites: list[Site], *, with_ratio: bool) -> Iterator[list[str]]:
    results = [_result(measurement, site) for site in sites]
    for (name, unit, target), *values in zip(measurement.lines, *results, strict=True):
        cells = [each if isinstance(each, str) else figure(each, unit) for each in values]
        numbers = [None if isinstance(each, str) else each for each in values]
        yield [f"{measurement.title}: {name}", target, *cells] + [ratio(numbers[0], numbers[-1])] * with_ratio


def _result(measurement: Measurement, site: Site) -> Sequence[float | str | None]:
    rest = [None] * (len(measurement.lines) - 1)
    if site.name not in measurement.of:
        return [*rest, None]
    try:
        return measurement.run(site)
    except TooSlow:
        site.model.steps.clear()
        return [*rest, f"over {chats.PATIENCE_SECONDS} s"]


if __name__ == "__main__":
    main()
