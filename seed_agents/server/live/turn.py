"""The unstored side of a turn that this worker runs: the reply as it streams, and what the agent is doing."""

import asyncio
import time
from itertools import count
from uuid import uuid4

from sqlalchemy import Row

from seed_agents.protocol.model import JsonMap
from seed_agents.server import beat
from seed_agents.server.live.hub import Hub, appended_part
from seed_agents.server.live.replies import PATCH, REASONING, TEXT, Source


class LiveTurn:
    def __init__(self, hub: Hub, run: Row) -> None:
        self.begin_step(run)
        self._hub = hub
        self._timer: asyncio.TimerHandle | None = None
        self.start_reply()

    def begin_step(self, run: Row) -> None:
        self.run = run
        self._source = Source.of(run)
        self._step_began = time.monotonic()

    @property
    def step_ms(self) -> int:
        return round((time.monotonic() - self._step_began) * 1000)

    def start_reply(self) -> None:
        self._partial_id, self._numbers = str(uuid4()), count()
        self._phase, self._due = "thinking", 0
        self._sent: dict[str, list[str]] = {TEXT: [], REASONING: []}
        self._unsent: dict[str, list[str]] = {}

    def add_text(self, delta: str) -> None:
        if self._phase != "responding":
            self.show("responding")
            self._due = 0
        self._add(TEXT, delta)

    def add_reasoning(self, delta: str) -> None:
        self._add(REASONING, delta)

    def streamed(self, kind: str) -> str:
        """All of this reply's `TEXT` or `REASONING` so far."""
        return "".join(self._sent[kind] + self._unsent.get(kind, []))

    def show(self, phase: str, **details: str) -> None:
        self.flush()
        self._phase = phase
        usage = {"usage": self.run.usage} if self.run.usage else {}
        patch = {"activity": {"phase": phase, **details}, **usage}
        self._send(patch)
        key = f"runs/{self.run.root_run_id}"
        self._hub.publish(appended_part(key, self._partial_id, patch, runId=self.run.id))

    def flush(self) -> None:
        """Send what is in the batch now."""
        if self._timer:
            self._timer.cancel()
            self._timer = None
        patch, self._unsent = {kind: "".join(pieces) for kind, pieces in self._unsent.items()}, {}
        for kind, delta in patch.items():
            self._sent[kind].append(delta)
        if patch:
            self._due = beat.current() + 1
            self._send(patch)

    def _add(self, kind: str, delta: str) -> None:
        self._unsent.setdefault(kind, []).append(delta)
        if self._timer:
            return
        # One frame a beat. Text that is the first of its beat goes at once.
        if beat.current() < self._due:
            self._timer = asyncio.get_running_loop().call_later(beat.seconds_until(self._due), self.flush)
        else:
            self.flush()

    def _send(self, patch: JsonMap) -> None:
        self._hub.tell(PATCH, self._source, self._partial_id, next(self._numbers), patch)
