"""Matches the calls that a script makes to its journal, and hands back their outcomes.

A script hears of one outcome at a time, always in the journal's order and always read from the journal.
A first pass and a replay are therefore the same thing, and races between branches end the same way.
"""

from collections import defaultdict, deque
from collections.abc import Iterable
from heapq import heappop, heappush

from seed_agents.protocol.model import JsonMap
from seed_agents.server.scripts.messages import Effect

OPENING = frozenset({"call", "timer", "wait"})
CLOSING = frozenset({"result", "fired", "event"})
"""An entry of any other kind is a whole call by itself."""


class Replay:
    def __init__(self) -> None:
        self.seq = 0
        """How many entries have been read."""
        self.last_call_seq = 0
        self.open: dict[int, JsonMap] = {}
        """The opening entries of the calls that have no outcome yet, by `callSeq`."""
        self.unrecorded: list[Effect] = []
        """Calls that the journal does not know."""
        self._unclaimed: defaultdict[str, deque[int]] = defaultdict(deque)
        self._claims: dict[int, int] = {}
        self._outcomes: dict[int, tuple[int, JsonMap]] = {}
        self._ready: list[tuple[int, JsonMap]] = []

    def read(self, entries: Iterable[JsonMap]) -> None:
        for entry in entries:
            self.seq += 1
            call_seq, kind = entry["callSeq"], entry["kind"]
            if kind not in CLOSING:
                self.last_call_seq = call_seq
                self._unclaimed[entry["key"]].append(call_seq)
            if kind in OPENING:
                self.open[call_seq] = entry
            else:
                self._outcomes[call_seq] = self.seq, _outcome(self.open.pop(call_seq, entry), entry)
                self._offer(call_seq)
        waiting, self.unrecorded = self.unrecorded, []
        self.claim(waiting)

    def claim(self, effects: Iterable[Effect]) -> None:
        """Give each call the oldest record with the same content that no other call has."""
        for effect in effects:
            if records := self._unclaimed.get(effect.key):
                call_seq = records.popleft()
                self._claims[call_seq] = effect.id
                self._offer(call_seq)
            else:
                self.unrecorded.append(effect)

    def next_settlement(self) -> JsonMap | None:
        """What to tell the script next, if anything."""
        return heappop(self._ready)[1] if self._ready else None

    def _offer(self, call_seq: int) -> None:
        if call_seq in self._claims and call_seq in self._outcomes:
            seq, outcome = self._outcomes.pop(call_seq)
            heappush(self._ready, (seq, {"id": self._claims.pop(call_seq), **outcome}))


def _outcome(opening: JsonMap, entry: JsonMap) -> JsonMap:
    if "error" in entry:
        return {"error": {**entry["error"], "callSeq": entry["callSeq"], "tool": opening.get("tool")}}
    field = {"result": "output", "event": "delivery", "now": "value", "step": "stepId"}.get(entry["kind"])
    return {"value": entry.get(field) if field else None}
