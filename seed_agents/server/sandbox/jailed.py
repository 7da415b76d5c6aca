"""Runs a job in the jail."""

import asyncio
import os
import shutil
import signal
import subprocess
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile

from seed_agents.server.sandbox.console import Console
from seed_agents.server.sandbox.jail import GUEST_ID, PYTHON, WORKSPACE, Jail
from seed_agents.server.sandbox.job import Job, Runtime
from seed_agents.server.sandbox.limits import MIB, Limits

CODE = "/sandbox/code"
READ_BYTES = 64 * 1024
V8_RESERVATION = 1024 * MIB
"""Address space that Deno claims at its start and mostly never touches."""

_ETC = {
    "/etc/passwd": f"agent:x:{GUEST_ID}:{GUEST_ID}::/tmp:/bin/sh\n",
    "/etc/group": f"agent:x:{GUEST_ID}:\n",
    "/etc/hosts": "127.0.0.1 localhost sandbox\n::1 localhost\n",
}
_ENVIRONMENT = {"PYTHONPATH": WORKSPACE, "DENO_NO_UPDATE_CHECK": "1", "DENO_NO_PACKAGE_JSON": "1"}

# Each is given the argument's file and the pipe for the result.
_CALL_PYTHON = """\
import json, sys
import tool
if not callable(getattr(tool, "main", None)):
    sys.exit("The tool's source must define main(input).")
with open(sys.argv[1]) as argument:
    result = tool.main(json.load(argument))
if hasattr(result, "__await__"):
    import asyncio
    result = asyncio.run(result)
with open(sys.argv[2], "w", errors="replace") as pipe:
    pipe.write(json.dumps(result, allow_nan=False, ensure_ascii=False))
"""
_CALL_TYPESCRIPT = """\
import * as tool from "./tool.ts";
if (typeof tool.default !== "function") {
  console.error("The tool's source must have a function as its default export.");
  Deno.exit(1);
}
const result = await tool.default(JSON.parse(Deno.readTextFileSync(Deno.args[0])));
Deno.writeTextFileSync(Deno.args[1], JSON.stringify(result) ?? "null");
Deno.exit(0);
"""


@dataclass(frozen=True)
class _Language:
    argv: tuple[str, ...]
    suffix: str
    caller: str = ""
    reserves: int = 0


_LANGUAGES: dict[Runtime, _Language] = {
    "python": _Language((PYTHON,), "py", _CALL_PYTHON),
    # The jail is the boundary, so Deno's own permissions would only get in the way.
    "ts": _Language(("deno", "run", "-A", "--quiet", "--no-config"), "ts", _CALL_TYPESCRIPT, V8_RESERVATION),
    "shell": _Language(("bash" if shutil.which("bash", path=os.defpath) else "sh",), "sh"),
}


@dataclass(frozen=True)
class Jailed:
    jail: Jail
    limits: Limits
    network: bool
    hidden: tuple[Path, ...]
    programs: tuple[Path, ...]

    @property
    def owner(self) -> int | None:
        return self.jail.stand_in

    async def run(self, job: Job, console: Console) -> int:
        from seed_agents.server.sandbox import watchdog

        with ExitStack() as pipes:
            process, closed = self._start(job, console, pipes)
            guard = asyncio.create_task(watchdog.watch(process.pid, job.workspace, self.limits, console))
            try:
                # bubblewrap holds the pipes too, so they close only when the whole jail has ended.
                await asyncio.wait(closed)
            finally:
                guard.cancel()
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                status = await asyncio.to_thread(process.wait)
                await asyncio.wait(closed, timeout=1)
        return status if status >= 0 else 128 - status

    def _start(
        self, job: Job, console: Console, pipes: ExitStack
    ) -> tuple[subprocess.Popen[bytes], list[asyncio.Future[None]]]:
        """It never waits, so a cancellation cannot come between the start and the promise to kill."""
        language = _LANGUAGES[job.runtime]
        sinks = (partial(console.print, "stdout"), partial(console.print, "stderr"), console.give_back)
        with ExitStack() as handed_over:
            ends, closed = zip(*(_pipe(sink, pipes, handed_over) for sink in sinks), strict=True)
            stdout, stderr, result = ends
            main = f"{CODE}/main.{language.suffix}"
            argv = [*language.argv, main]
            contents = {path: text.encode() for path, text in _ETC.items()}
            contents[main] = job.source.encode()
            if job.argument is not None:
                argv += [f"{CODE}/input.json", f"/dev/fd/{result}"]
                contents[f"{CODE}/tool.{language.suffix}"] = contents[main]
                contents |= {main: language.caller.encode(), f"{CODE}/input.json": job.argument}
            files = {path: _nameless_file(content, handed_over) for path, content in contents.items()}
            command = self.jail.command(
                argv,
                limits=replace(self.limits, memory_bytes=self.limits.memory_bytes + language.reserves),
                programs=self.programs,
                hidden=self.hidden,
                files=files,
                workspace=job.workspace,
                network=self.network,
                environment=_ENVIRONMENT,
            )
            process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                pass_fds=[*files.values(), result],
                start_new_session=True,
            )
        return process, list(closed)


def _nameless_file(content: bytes, cleanup: ExitStack) -> int:
    """Arguments have a size limit, and a file with a name would outlive a crash."""
    file = cleanup.enter_context(TemporaryFile())  # noqa: SIM115
    file.write(content)
    file.seek(0)
    return file.fileno()


def _pipe(
    sink: Callable[[bytes], None], reading: ExitStack, writing: ExitStack
) -> tuple[int, asyncio.Future[None]]:
    """The end to write to, and a future for when every writer has closed it."""
    loop = asyncio.get_running_loop()
    ours, theirs = os.pipe()
    writing.callback(os.close, theirs)
    reading.callback(os.close, ours)
    reading.callback(loop.remove_reader, ours)
    os.set_blocking(ours, False)
    # Code may run as another user, and `> /dev/stderr` opens the pipe anew.
    os.fchmod(theirs, 0o622)
    closed = loop.create_future()

    def read() -> None:
        with suppress(BlockingIOError):
            if data := os.read(ours, READ_BYTES):
                sink(data)
            else:
                loop.remove_reader(ours)
                closed.set_result(None)

    loop.add_reader(ours, read)
    return theirs, closed
