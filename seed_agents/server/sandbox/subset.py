"""Runs Python in Monty, an interpreter for a subset of it that needs nothing from the operating system."""

import math
import subprocess
import sys
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager
from dataclasses import dataclass
from functools import partial

from seed_agents.server.sandbox.console import MOST_RETURNED, Console
from seed_agents.server.sandbox.jail import WORKSPACE
from seed_agents.server.sandbox.job import Job
from seed_agents.server.sandbox.limits import Limits

MODULES = (
    *("asyncio", "base64", "bisect", "collections", "copy", "csv", "dataclasses", "datetime", "decimal"),
    *("functools", "hashlib", "itertools", "json", "math", "os", "pathlib", "random", "re", "statistics"),
    *("sys", "time", "typing", "unicodedata"),
)
MOST_FILE_OPERATIONS = 10_000_000
"""Monty's default of 1,000 would end a loop that writes a file line by line."""

_CALL = """\
async def _call_main():
    import json
    result = main(json.loads(_argument))
    if type(result).__name__ == "coroutine":
        result = await result
    return json.dumps(result, allow_nan=False, ensure_ascii=False)[:_most]
await _call_main()
"""


@dataclass(frozen=True)
class Subset:
    limits: Limits
    owner = None

    async def run(self, job: Job, console: Console) -> int:
        import pydantic_monty as monty  # Most servers never need it.

        limits: monty.ResourceLimits = {
            "max_memory": self.limits.memory_bytes,
            "max_suspensions": MOST_FILE_OPERATIONS,
        }
        mount = monty.MountDir(
            host_path=job.workspace,
            virtual_path=WORKSPACE,
            mode="read-write",
            write_bytes_limit=self.limits.file_bytes,
        )
        try:
            async with AsyncExitStack() as stack:
                stack.enter_context(mount)
                pool = await stack.enter_async_context(monty.AsyncMonty(min_processes=0, max_processes=1))
                session = await stack.enter_async_context(
                    pool.checkout(limits=limits, os_policy={"sleep_system_max": math.inf})
                )
                stack.enter_context(_dying_with_us(session.worker_pid))
                feed = partial(
                    session.feed_run,
                    mount=mount,
                    print_callback=lambda stream, text: console.print(stream, text.encode()),
                )
                # Monty would copy the value of a last expression into this process, whatever its size.
                source = job.source + "\npass"
                if job.argument is None:
                    await feed(source)
                else:
                    await feed(source, inputs={"__name__": "tool"})
                    inputs = {"_argument": job.argument.decode(), "_most": MOST_RETURNED + 1}
                    console.give_back(str(await feed(_CALL, inputs=inputs)).encode())
        except monty.MontyError as error:
            has_traceback = isinstance(error, monty.MontyRuntimeError | monty.MontySyntaxError)
            console.print("stderr", f"{error.display() if has_traceback else error}\n".encode())
            return 1
        return 0


@contextmanager
def _dying_with_us(pid: int | None) -> Iterator[None]:
    """A busy worker does not notice that the server has died. This process does: its input ends."""
    command = [sys.executable, "-I", "-S", "-c", f"import os; os.read(0, 1); os.kill({pid}, 9)"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as watcher:
        try:
            yield
        finally:
            watcher.kill()
