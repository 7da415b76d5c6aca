"""Measures every feature at its usual size and at ten times that, and prints a Markdown table."""

import argparse
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cache

from playwright.sync_api import sync_playwright

from benchmarks.table import figure, print_table
from benchmarks.wide import files, pages, search, terminal, wire, workers
from benchmarks.wide.seeding import Size
from benchmarks.wide.world import Cost, Row, World
from tests.support.chromium import launch

USUAL, LARGE = Size(), Size().times(10)
GROUPS = {
    "sessions": f"{LARGE.sessions:,} chats",
    "agents": f"{LARGE.agents} agents",
    "subagents": f"{LARGE.sessions // 10:,} subagents",
    "triggers": f"{LARGE.triggers} triggers",
    "memory": f"{LARGE.files:,} files",
    "file": f"A {LARGE.file_bytes // 10**6} MB file",
    "journal": f"{LARGE.journal:,}-entry journal",
    "text": "Text",
    "servers": "Five servers",
}
ROWS = sorted(
    [*wire.ROWS, *terminal.ROWS, *pages.ROWS, *files.ROWS], key=lambda row: list(GROUPS).index(row.group)
)
ROWS += wire.LAST
WORKERS, SEARCH = "workers", "search"
COLUMNS = ["Large size", "Step", "Through", "CPU, usual", "CPU, large", "Sent, usual", "Sent, large"]
COLUMNS += ["Wait, large", "Where the CPU goes, in ms"]


def main() -> None:
    groups, interfaces = [*GROUPS, WORKERS, SEARCH], sorted({row.through for row in ROWS})
    parser = argparse.ArgumentParser("python -m benchmarks.wide", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(groups)}; by default, all")
    parser.add_argument("--without", action="append", default=[], choices=groups, help="leave this row out")
    parser.add_argument("--through", action="append", choices=interfaces, help="only this interface")
    parser.add_argument("--seed", type=int, default=1, help="for other names, texts and folders")
    parser.add_argument("--events", type=int, default=search.EVENTS, help="how many to search")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(groups):
        parser.error(f"there is no row {unknown.pop()}: choose from {', '.join(groups)}")
    groups = [each for each in options.rows or groups if each not in options.without]
    interfaces = options.through or interfaces
    rows = [row for row in ROWS if row.group in groups and row.through in interfaces]

    def lines() -> Iterator[list[str]]:
        if rows:
            yield from _measured(rows, options.seed)
        if WORKERS in groups and "client" in interfaces:
            for label, cost in workers.writing():
                yield [f"{workers.WRITERS} writers", label, "client", *_cells(Cost(), cost)]
        if SEARCH in groups and "client" in interfaces:
            for label, cost in search.searching(options.events):
                yield [f"{options.events:,} events", label, "client", *_cells(Cost(), cost)]

    print_table(COLUMNS, lines())


def _measured(rows: list[Row], seed: int) -> Iterator[list[str]]:
    with ExitStack() as outer, ExitStack() as held:
        browser = cache(lambda: launch(outer.enter_context(sync_playwright())))
        worlds = [World(held, size, seed, browser) for size in (USUAL, LARGE)]
        for row in rows:
            yield [GROUPS[row.group], row.label, row.through, *_cells(*map(row.measure, worlds))]


def _cells(usual: Cost, large: Cost) -> list[str]:
    shares = ", ".join(f"{name} {figure(used)}" for name, used in large.cpu_ms.items())
    return [
        *(figure(sum(cost.cpu_ms.values()) or None, "ms") for cost in (usual, large)),
        *(figure(cost.sent_kb, "kB") for cost in (usual, large)),
        figure(large.wait_ms, "ms"),
        "; ".join(filter(None, (shares, large.note))),
    ]


if __name__ == "__main__":
    main()
