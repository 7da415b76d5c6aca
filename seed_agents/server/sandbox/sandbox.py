"""Finds out what can run on this machine, and runs it."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from seed_agents.server.sandbox import workspace
from seed_agents.server.sandbox.console import Console
from seed_agents.server.sandbox.jail import Jail, NoJail, find_jail
from seed_agents.server.sandbox.jailed import Jailed
from seed_agents.server.sandbox.job import Job, Outcome, Runtime
from seed_agents.server.sandbox.limits import Limits
from seed_agents.server.sandbox.subset import Subset

Backend = Literal["auto", "monty", "off"]

_TURNED_DOWN = "Unset SEED_AGENTS_EXEC_BACKEND and restart the server to change that."


@dataclass(frozen=True)
class Abilities:
    engine: Jailed | Subset | None
    runtimes: tuple[Runtime, ...]
    reason: str | None = None
    """What is off, and how to get it."""
    reason_code: str | None = None


class Sandbox:
    def __init__(
        self,
        limits: Limits,
        *,
        backend: Backend = "auto",
        network: bool = False,
        at_once: int = 8,
        hidden: tuple[Path, ...] = (),
    ) -> None:
        """`hidden` folders stay out of sight even if they lie among the system's programs."""
        self._limits = limits
        self._backend = backend
        self._network = network
        self._hidden = hidden
        self._slots = asyncio.Semaphore(at_once)
        self._occupied: dict[asyncio.Event, Path] = {}
        # A survey of a large folder would hold up everyone who shares the loop's own threads.
        self._surveyors = ThreadPoolExecutor(at_once, "sandbox-survey")

    async def abilities(self) -> Abilities:
        """The first call tries the jail out, which takes about a tenth of a second."""
        return await asyncio.shield(self._abilities)

    async def run(self, job: Job, on_tail: Callable[[str], object] | None = None) -> Outcome:
        """Waits for a free slot first. Cancelling it ends the code and all that it started.

        `on_tail` gets the end of what has been printed so far, a few times a second at most.
        """
        abilities = await self.abilities()
        if abilities.engine is None or job.runtime not in abilities.runtimes:
            raise ValueError(abilities.reason)
        engine, console = abilities.engine, Console(on_tail)
        async with self._slots, self._occupying(job.workspace):
            job.workspace.mkdir(mode=0o700, parents=True, exist_ok=True)
            before = await self._survey(job.workspace, engine.owner)
            started = time.monotonic()
            try:
                exit_code = await console.supervise(engine.run(job, console), job.seconds)
            finally:
                seconds = time.monotonic() - started
                # Cancelled code, too, may have left the folder locked.
                after = await self._survey(job.workspace, engine.owner)
        stdout, stderr = console.streams["stdout"], console.streams["stderr"]
        return Outcome(
            exit_code=exit_code,
            stopped=console.stopped,
            stdout=stdout.text(),
            stderr=stderr.text(),
            truncated=stdout.truncated or stderr.truncated,
            returned=bytes(console.returned),
            seconds=seconds,
            changes=await asyncio.wrap_future(self._surveyors.submit(workspace.changes, before, after)),
        )

    async def vacate(self, folder: Path) -> None:
        """Makes a workspace safe to delete, once its code has been cancelled or was cut off by a crash."""
        for left in [left for left, occupied in self._occupied.items() if occupied == folder]:
            await left.wait()
        await self._survey(folder, None)

    @asynccontextmanager
    async def _occupying(self, folder: Path) -> AsyncIterator[None]:
        self._occupied[left := asyncio.Event()] = folder
        try:
            yield
        finally:
            del self._occupied[left]
            left.set()

    def _survey(self, folder: Path, owner: int | None) -> asyncio.Future[workspace.Survey]:
        return asyncio.wrap_future(self._surveyors.submit(workspace.survey, folder, owner))

    @cached_property
    def _abilities(self) -> asyncio.Task[Abilities]:
        return asyncio.create_task(self._discover())

    async def _discover(self) -> Abilities:
        if self._backend == "off":
            return Abilities(None, (), f"Running code is turned off. {_TURNED_DOWN}", "config-disabled")
        jail = NoJail(_TURNED_DOWN, "config-disabled") if self._backend == "monty" else await find_jail()
        if isinstance(jail, NoJail):
            reason = f"TypeScript and shell are off, and Python is limited to a subset. {jail.reason}"
            return Abilities(Subset(self._limits), ("python",), reason, jail.code)
        deno = await asyncio.to_thread(_working_deno, jail)
        engine = Jailed(jail, self._limits, self._network, self._hidden, (deno,) if deno else ())
        if deno:
            return Abilities(engine, ("ts", "python", "shell"))
        reason = "TypeScript is off: Deno is missing or cannot start. Run `pip install deno` and restart."
        return Abilities(engine, ("python", "shell"), reason, "runtime-error")


def _working_deno(jail: Jail) -> Path | None:
    try:
        from deno import find_deno_bin  # Installed only where it has a build and a jail to run in.

        deno = Path(find_deno_bin())
    except (ImportError, FileNotFoundError):
        return None
    return None if jail.complaint(["deno", "--version"], deno) else deno
