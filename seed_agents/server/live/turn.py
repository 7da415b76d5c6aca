"""The unstored side of a running turn: the reply as it streams, and what the agent is doing."""

import asyncio
import time
from uuid import uuid4

from sqlalchemy import Row

from seed_agents.protocol.model import JsonMap
from seed_agents.server.live.hub import Hub, Notice, chat_topics

BATCH_SECONDS = 0.05
TEXT, REASONING = "textDelta", "reasoningDelta"


class LiveTurn:
    def __init__(self, hub: Hub, run: Row) -> None:
        self.begin_step(run)
        self._hub = hub
        self._session_key = f"sessions/{run.session_id}"
        self._session_topics = (self._session_key, *chat_topics(run))
        self._run_key = f"runs/{run.root_run_id}"
        self._activity: JsonMap = {"phase": "starting"}
        self._timer: asyncio.TimerHandle | None = None
        self._start_reply()

    def begin_step(self, run: Row) -> None:
        self.run = run
        self._step_began = time.monotonic()

    @property
    def step_ms(self) -> int:
        return round((time.monotonic() - self._step_began) * 1000)

    def _start_reply(self) -> None:
        self._partial_id: str | None = None
        self._sent: dict[str, list[str]] = {TEXT: [], REASONING: []}
        self._unsent: dict[str, list[str]] = {}

    def add_text(self, delta: str) -> None:
        if self._activity["phase"] != "responding":
            self.show("responding")
        self._add(TEXT, delta)

    def add_reasoning(self, delta: str) -> None:
        self._add(REASONING, delta)

    def streamed(self, kind: str) -> str:
        """All of this reply's `TEXT` or `REASONING` so far."""
        return "".join(self._sent[kind] + self._unsent.get(kind, []))

    def show(self, phase: str, **details: str) -> None:
        self._pause_batching()
        self._activity = {"phase": phase, **details}
        patch = self._status()
        self._hub.publish(self._notice(patch))
        frame = self._frame(self._run_key, patch) | {"runId": self.run.id}
        self._hub.publish(Notice((self._run_key,), frame))

    def end_reply(self) -> None:
        """Close this partial. Call it as the stored event is published, so a newcomer gets one of the two."""
        self._pause_batching()
        if self._partial_id:
            self._hub.publish(self._notice({"done": True}))
        self._activity = {"phase": "thinking"}
        self._start_reply()

    def so_far(self) -> Notice:
        """What a late subscriber missed. Text still in the batch reaches them with everyone else."""
        return self._notice({"soFar": True, **_joined(self._sent), **self._status()})

    def _add(self, kind: str, delta: str) -> None:
        self._unsent.setdefault(kind, []).append(delta)
        if self._timer is None:
            self._tick()

    def _tick(self) -> None:
        """Send at once after a quiet spell, then once per interval for as long as tokens keep coming."""
        self._timer = (
            asyncio.get_running_loop().call_later(BATCH_SECONDS, self._tick) if self._unsent else None
        )
        self._flush()

    def _pause_batching(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        self._flush()

    def _flush(self) -> None:
        patch, self._unsent = _joined(self._unsent), {}
        for kind, delta in patch.items():
            self._sent[kind].append(delta)
        if patch:
            self._hub.publish(self._notice(patch))

    def _status(self) -> JsonMap:
        return {"activity": self._activity} | ({"usage": self.run.usage} if self.run.usage else {})

    def _notice(self, patch: JsonMap) -> Notice:
        return Notice(self._session_topics, self._frame(self._session_key, patch))

    def _frame(self, key: str, patch: JsonMap) -> JsonMap:
        self._partial_id = self._partial_id or str(uuid4())
        return {"_": "appendPartial", "key": key, "partialId": self._partial_id, "patch": patch}


def _joined(deltas: dict[str, list[str]]) -> dict[str, str]:
    return {kind: "".join(pieces) for kind, pieces in deltas.items() if pieces}
