"""A piece of code to run, and what came of it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from seed_agents.server.sandbox.workspace import Change

Runtime = Literal["ts", "python", "shell"]


@dataclass(frozen=True)
class Job:
    runtime: Runtime
    code: str
    workspace: Path
    """The folder that the code sees as /workspace."""
    seconds: float
    argument: bytes | None = None
    """JSON. If given, the code is a module whose `main` (Python) or default export is called with it."""

    @property
    def source(self) -> str:
        """The code without what Windows editors add, which a shell would read as parts of commands."""
        return self.code.removeprefix("\ufeff").replace("\r\n", "\n").encode(errors="replace").decode()


@dataclass(frozen=True)
class Outcome:
    exit_code: int
    stopped: str | None
    """The limit that ended it, worded to follow "It"."""
    stdout: str
    stderr: str
    truncated: bool
    returned: bytes
    """What a job with an argument returned. It should be JSON, but the code can write anything here."""
    seconds: float
    changes: list[Change]
