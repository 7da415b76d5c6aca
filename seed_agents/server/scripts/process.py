"""A script's process. Native code that runs away can only be stopped by killing it."""

import asyncio
import os
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

from pydantic import ValidationError

from seed_agents.protocol.model import JsonMap, describe, json_text
from seed_agents.server.sandbox.jail import PYTHON, Jail, find_jail
from seed_agents.server.sandbox.limits import Limits
from seed_agents.server.scripts import limits
from seed_agents.server.scripts.limits import MIB, ScriptFailure
from seed_agents.server.scripts.messages import Answer

GUEST = Path(__file__).with_name("guest")
QUICKJS = Path(find_spec("_quickjs").origin)  # pyright: ignore[reportOptionalMemberAccess, reportArgumentType]

# The process counts its own CPU time. This catches one that is stuck without using any.
SECONDS_TO_ANSWER = 30
LONGEST_ANSWER = limits.JOURNAL_BYTES + 3 * limits.RESULT_BYTES
GUEST_LIMITS = {
    "memoryBytes": limits.MEMORY_BYTES,
    "stackBytes": limits.STACK_BYTES,
    "resultBytes": limits.RESULT_BYTES,
    "cpuSeconds": limits.CPU_SECONDS_BETWEEN_AWAITS,
    "journalEntries": limits.JOURNAL_ENTRIES,
    "journalBytes": limits.JOURNAL_BYTES,
}
JAIL_LIMITS = Limits(memory_bytes=8 * limits.MEMORY_BYTES, file_bytes=MIB, scratch_bytes=MIB)
OUT_OF_FUEL = (
    f"The script computed for more than {limits.CPU_SECONDS_BETWEEN_AWAITS} seconds without awaiting a call "
    "on ctx. Look for an endless loop, or move heavy work to the execute tool."
)
EXCEEDED = {
    "journal": ("journal-cap", limits.JOURNAL_FULL),
    "memory": (
        "workflow-error",
        f"The script ran out of memory. It may use {limits.MEMORY_BYTES // MIB} MiB.",
    ),
    "result": (
        "workflow-error",
        f"The script's result is larger than {limits.RESULT_BYTES // MIB} MiB. "
        "Write it to a memory file and return the address.",
    ),
}


class ProcessDied(ScriptFailure):
    pass


class Process:
    def __init__(self, child: asyncio.subprocess.Process) -> None:
        self._child = child

    async def begin(self, source: str, *, check_only: bool = False, **values: object) -> Answer:
        return await self.tell({"source": source, "checkOnly": check_only, "limits": GUEST_LIMITS, **values})

    async def tell(self, message: JsonMap) -> Answer:
        """Raises `ScriptFailure` if the script passes a limit."""
        assert self._child.stdin and self._child.stdout
        if not self._child.stdin.is_closing():
            self._child.stdin.write(json_text(message).encode() + b"\n")
        try:
            async with asyncio.timeout(SECONDS_TO_ANSWER):
                if not (line := await self._child.stdout.readline()):
                    raise _death(await self._child.wait())
            answer = Answer.model_validate_json(line)
        except TimeoutError:
            raise ScriptFailure("fuel-exhausted", OUT_OF_FUEL) from None
        except ValidationError as error:
            raise ScriptFailure("workflow-error", f"The script misused ctx: {describe(error)}") from None
        if answer.outcome and answer.outcome.exceeded:
            raise ScriptFailure(*EXCEEDED[answer.outcome.exceeded])
        return answer


@asynccontextmanager
async def started() -> AsyncIterator[Process]:
    """If the server dies, the process ends too: it finds its stdin closed, or runs out of CPU time."""
    arguments = ["-I", "-S", "-X", "utf8", str(GUEST / "main.py"), str(QUICKJS.parent)]
    if isinstance(jail := await find_jail(), Jail):
        command = jail.command([PYTHON, *arguments], limits=JAIL_LIMITS, read_only=[GUEST, QUICKJS])
    else:
        command = [sys.executable, *arguments]
    child = await asyncio.create_subprocess_exec(
        *command,
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        env={},
        limit=LONGEST_ANSWER,
        # Ctrl+C in the server's terminal must not reach it: its death would fail a run that can resume.
        start_new_session=True,
    )
    try:
        yield Process(child)
    finally:
        if child.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                child.kill() if sys.platform == "win32" else os.killpg(child.pid, signal.SIGKILL)
        await child.communicate()


def _death(status: int) -> ScriptFailure:
    # A sandbox reports a signal as a shell does.
    if sys.platform != "win32" and status in (-signal.SIGPROF, 128 + signal.SIGPROF):
        return ScriptFailure("fuel-exhausted", OUT_OF_FUEL)
    return ProcessDied("workflow-error", f"The script's process ended unexpectedly (status {status}).")
