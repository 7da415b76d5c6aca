"""Results as a Markdown table, with the machine that they come from."""

import os
import platform
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import psutil


def figure(value: float | None, unit: str = "") -> str:
    """Three digits, or all of a large number. A dash for what was not measured."""
    if value is None:
        return "–"
    return f"{f'{value:,.0f}' if value >= 100 else f'{value:.3g}'} {unit}".strip()


def ratio(ours: float | None, peer: float | None) -> str:
    """Ours as a share of the peer's, so below 1 is better."""
    return f"{ours / peer:.2f}" if ours is not None and peer else "–"


def print_table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Each row is printed as it comes."""
    print(_line(columns), "|" + "---|" * len(columns), sep="\n", flush=True)
    for row in rows:
        print(_line(row), flush=True)
    print(f"\n{hardware()}")


def hardware() -> str:
    described = Path("/proc/cpuinfo")
    named = described.exists() and re.search(r"model name\s*: (.+)", described.read_text())
    return (
        f"{named[1] if named else platform.machine()}, {os.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, {platform.system()}, "
        f"Python {platform.python_version()}. Load average at the end: {psutil.getloadavg()[0]:.1f}."
    )


def _line(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"
