"""The loaded part of a session's log, and its rows."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any

from seed_agents.protocol.events import SessionEvent, ToolCall, ToolResult, ToolSpawn
from seed_agents.state.transcript.rows import Scene, is_from_person, is_reply, pair_results, row_at
from seed_agents_ui.rows import Row

_LONGEST_TAIL = 2000


class Log:
    """Holds what `row_at` gives for each of its events, but redoes only the rows that a change can affect."""

    def __init__(self) -> None:
        self.events: list[SessionEvent] = []
        self.results: dict[int, SessionEvent] = {}
        """By the `seq` of their calls."""
        self.scene = Scene()
        self.rows: dict[str, Row] = {}
        self.revision = 0
        self.message_ids: set[str] = set()
        self._seqs: dict[str, int] = {}
        self._latest_calls: dict[str, int] = {}
        self._changed_at: dict[str, int] = {}
        """The most recently changed row comes last."""
        self._amendments: dict[int, dict[str, Any]] = {}

    @property
    def last_seq(self) -> int:
        return self.events[-1].seq if self.events else 0

    def append(self, event: SessionEvent) -> None:
        self.events.append(event)
        self._seqs[event.id] = event.seq
        match event.event:
            case ToolCall(id=call_id):
                self._latest_calls[call_id] = event.seq
            case ToolResult(tool_call_id=call_id) if (seq := self._latest_calls.get(call_id)) is not None:
                self.results[seq] = event
                self.scene.output_tails.pop(seq, None)
                self._redo(seq)
        self._redo(event.seq)
        if is_reply(event):
            self.settle(event.seq)

    def prepend(self, events: Sequence[SessionEvent]) -> None:
        page = [event for event in events if not self.events or event.seq < self.events[0].seq]
        # A reply's place depends on the messages just before it, which may be in this page.
        after_page = len(list(takewhile(is_from_person, self.events))) + 1
        self.events[:0] = page
        self.results = pair_results(self.events)
        for event in reversed(page):
            self._seqs[event.id] = event.seq
            if isinstance(event.event, ToolCall):
                self._latest_calls.setdefault(event.event.id, event.seq)
            elif is_reply(event):
                self.scene.settled_seq = max(self.scene.settled_seq, event.seq)
        for event in self.events[: len(page) + after_page]:
            self._redo(event.seq)

    def put(self, row: Row) -> None:
        """Adds or replaces a row. One that comes from no event needs a key that is not a number."""
        if self.rows.get(row.key) != row:
            self.revision += 1
            self.rows[row.key] = row
            self.message_ids.add(row.message_id)
            self._changed_at.pop(row.key, None)
            self._changed_at[row.key] = self.revision

    def amend(self, seq: int, **fields: Any) -> None:
        """Gives an event's row, present or to come, what only a witness of its arrival could know."""
        self._amendments.setdefault(seq, {}).update(fields)
        if seq <= self.last_seq:
            self._redo(seq)

    def settle(self, seq: int) -> None:
        """The turns up to `seq` are over, so their calls that have no result were interrupted."""
        unsettled = self.after(self.scene.settled_seq)
        self.scene.settled_seq = max(self.scene.settled_seq, seq)
        for event in unsettled:
            if isinstance(event.event, ToolCall) and event.seq not in self.results:
                self._redo(event.seq)

    def hold(self, held: bool) -> None:
        if held != self.scene.held:
            self.scene.held = held
            for event in self.events:
                if isinstance(event.event, ToolCall) and event.seq not in self.results:
                    self.scene.once_held.add(event.seq)
                    self._redo(event.seq)

    def open(self, event_id: str) -> None:
        """Gives a tool row the parts that it was too large to carry."""
        if event := self.event(event_id):
            self.scene.opened.add(event.seq)
            self._redo(event.seq)

    def show_output(self, call_id: str, tail: str) -> None:
        if (seq := self._latest_calls.get(call_id)) is not None:
            self.scene.output_tails[seq] = tail[-_LONGEST_TAIL:]
            self._redo(seq)

    def event(self, event_id: str) -> SessionEvent | None:
        return self.events[self._index(self._seqs[event_id])] if event_id in self._seqs else None

    def start_of_reply(self, event: SessionEvent) -> SessionEvent:
        """Only a reply's first event names its model and usage. For anything but a later call, `event`."""
        for each in self.events[self._index(event.seq) :: -1]:
            if (meta := each.event.meta) and meta.model:
                return each
            if not (isinstance(each.event, ToolCall) and each.actor == "agent"):
                break
        return event

    def row_showing(self, event_id: str) -> Row | None:
        """An event's own row, its call's, or for one that shows nothing the next. A row's key does too."""
        if not (event := self.event(event_id)):
            return self.rows.get(event_id)
        candidates = self.after(event.seq - 1)
        if isinstance(event.event, ToolResult | ToolSpawn):
            earlier, wanted = self.events[self._index(event.seq) :: -1], event.event.tool_call_id
            candidates = (
                each for each in earlier if isinstance(each.event, ToolCall) and each.event.id == wanted
            )
        keys = (self._amendments.get(each.seq, {}).get("key", str(each.seq)) for each in candidates)
        return next((self.rows[key] for key in keys if key in self.rows), None)

    def after(self, seq: int) -> list[SessionEvent]:
        return self.events[self._index(seq + 1) :]

    def changed_since(self, revision: int) -> list[Row]:
        keys = takewhile(lambda key: self._changed_at[key] > revision, reversed(self._changed_at))
        return [self.rows[key] for key in keys]

    def _index(self, seq: int) -> int:
        return bisect_left(self.events, seq, key=lambda event: event.seq)

    def _redo(self, seq: int) -> None:
        if row := row_at(self._index(seq), self.events, self.results, self.scene):
            self.put(replace(row, **self._amendments[seq]) if seq in self._amendments else row)
