"""A small disk that really fills: a tmpfs in a mount namespace of our own, which needs no privileges."""

import asyncio
import errno
import os
import subprocess
import sys
from contextlib import asynccontextmanager

SIZE = "256m"
_BLOCK = bytes(1 << 20)


def why_not(folder):
    """Says what is missing, if this machine cannot make the disk."""
    try:
        trial = subprocess.run(on_a_small_disk(folder, "-c", ""), capture_output=True, text=True)
        problem = trial.returncode and (trial.stderr.strip() or f"exit code {trial.returncode}")
    except FileNotFoundError:
        problem = "unshare is not on PATH"
    needs = "Linux, unshare from util-linux 2.38 or later, and unprivileged user namespaces"
    return problem and f"The fault test cannot make its small disk ({problem}). It needs {needs}."


def on_a_small_disk(folder, *arguments):
    """The command that runs Python with `folder` as that disk. Postgres will not run as root."""
    mount = f'mount -t tmpfs -o size={SIZE} small "$0" && exec unshare --map-user=1000 --map-group=1000 "$@"'
    return ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, folder, sys.executable, *arguments]


@asynccontextmanager
async def full(folder):
    """Also takes whatever space is freed meanwhile."""

    async def keep_filling():
        while True:
            await asyncio.sleep(0.02)
            _fill(ballast)

    assert os.path.ismount(folder), "Only the small disk may be filled."
    with (folder / "ballast").open("wb", buffering=0) as ballast:
        (folder / "ballast").unlink()
        _fill(ballast)
        async with asyncio.TaskGroup() as tasks:
            filling = tasks.create_task(keep_filling())
            yield
            filling.cancel()


def _fill(file):
    try:
        while True:
            file.write(_BLOCK)
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
