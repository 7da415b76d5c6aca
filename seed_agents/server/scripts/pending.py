"""What a script is waiting for, and whether that is worth keeping its process."""

from collections.abc import Collection, Mapping, Sequence

from sqlalchemy import Row

from seed_agents.protocol.model import JsonMap
from seed_agents.server.scripts.limits import TOOLS_AT_ONCE
from seed_agents.server.scripts.signals import answer_with
from seed_agents.server.store.questions import APPROVAL
from seed_agents.server.store.rows import present

PARK_TIMERS_FROM_MS = 59_000
"""A sleep of a minute parks, although some of it has passed by the time that this is decided."""
LINGER_MS = 1000
"""Children tend to end in bursts. Staying for the next one is cheaper than a replay for each."""


def deadline_of(entry: JsonMap) -> int:
    return entry.get("wakeAt") or entry["timeoutAt"]


class Pending:
    def __init__(self, open_entries: Mapping[int, JsonMap], held: Collection[Row] = ()) -> None:
        """`held` are the approvals that tool calls wait for. Those calls keep their places in line."""
        entries = open_entries.values()
        self.tools = [entry for entry in entries if "tool" in entry]
        self.children = {entry["childRunId"]: entry["callSeq"] for entry in entries if "childRunId" in entry}
        self.timed = [entry for entry in entries if "wakeAt" in entry or "timeoutAt" in entry]
        self.listens = any(entry["kind"] == "wait" for entry in entries)
        self.held = held
        self.busy = len(self.tools[:TOOLS_AT_ONCE]) > len(held)
        expiries = [approval.expires_at for approval in held if approval.expires_at]
        self.wake_at = min([*map(deadline_of, self.timed), *expiries], default=None)

    def patience(self, now: int) -> tuple[int | None, bool]:
        """How many milliseconds to wait for news (None for no limit), and whether to park if none comes."""
        due_in = None if self.wake_at is None else max(0, self.wake_at - now)
        soon = LINGER_MS if self.listens or self.children or self.held else PARK_TIMERS_FROM_MS
        if self.busy or (due_in is not None and due_in < soon):
            return due_in, False
        # Only a parked run shows its question, so one that has a question does not linger.
        return (LINGER_MS if self.children and not self.listens else 0), True

    def wait(self, open_waits: Sequence[JsonMap]) -> JsonMap:
        """The run's `wait`. A question comes first, because a person may have to act on it."""
        common = present(wakeAt=self.wake_at, pendingChildren=len(self.children) or None)
        if not open_waits:
            usual = "children" if self.children else "timer"
            return {"reason": APPROVAL if self.held else usual, **common}
        shown = next(filter(answer_with, open_waits), open_waits[0])
        return present(reason="event", label=shown.get("label"), answerWith=answer_with(shown), **common)
