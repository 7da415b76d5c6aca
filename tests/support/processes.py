"""Following the processes that sandboxed code starts."""

import asyncio
from contextlib import suppress

import psutil


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


async def all_end(processes):
    async with asyncio.timeout(20):
        while any(map(is_alive, processes)):
            await asyncio.sleep(0.02)


async def appears(path, written=False):
    async with asyncio.timeout(20):
        while not path.exists() or (written and not path.stat().st_size):
            await asyncio.sleep(0.02)
