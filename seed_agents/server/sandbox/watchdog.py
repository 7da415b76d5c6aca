"""The limits that Linux cannot set on a group of processes without control groups, checked as code runs."""

import asyncio
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

from seed_agents.server.sandbox.console import Console
from seed_agents.server.sandbox.limits import MIB, Limits

INTERVAL_SECONDS = 0.2
DISK_RESERVE = 1024 * MIB
"""Left free for the database. On a disk that is fuller than this already, code gets half of what there is."""


async def watch(pid: int, workspace: Path, limits: Limits, console: Console) -> None:
    with suppress(psutil.NoSuchProcess, FileNotFoundError):
        leader = psutil.Process(pid)
        reserve = min(DISK_RESERVE, shutil.disk_usage(workspace).free // 2)
        while not console.stopped:
            await asyncio.sleep(INTERVAL_SECONDS)
            if await asyncio.to_thread(_uses_more_than, leader, limits.memory_bytes):
                console.stop(f"used more than {limits.memory_bytes // MIB} MiB of memory")
            if shutil.disk_usage(workspace).free < reserve:
                console.stop("was about to fill the server's disk")


def _uses_more_than(leader: psutil.Process, limit: int) -> bool:
    family = leader.children(recursive=True)
    # Resident size is cheap to read, but counts a page once for each process that shares it.
    return sum(map(_resident, family)) > limit and sum(map(_fair_share, family)) > limit


def _resident(process: psutil.Process) -> int:
    return _measure(lambda: process.memory_info().rss, lambda: 0)


def _fair_share(process: psutil.Process) -> int:
    return _measure(lambda: process.memory_full_info().pss, lambda: _resident(process))


def _measure(reading: Callable[[], int], otherwise: Callable[[], int]) -> int:
    try:
        return reading()
    except psutil.Error:
        return otherwise()
