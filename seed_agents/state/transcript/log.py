"""The loaded part of a session's log, and its rows."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any

from seed_agents.protocol.events import SessionEvent, ToolCall, ToolResult
from seed_agents.state.transcript.rows import is_from_person, pair_results, to_rows
from seed_agents_ui.transcript_row import Row


class Log:
    """Holds what `to_rows` gives for all its events, but redoes only the rows that a new event can affect."""

    def __init__(self) -> None:
        self.events: list[SessionEvent] = []
        self.rows: dict[str, Row] = {}
        self.revision = 0
        self.message_ids: set[str] = set()
        self._changed_at: dict[str, int] = {}
        """The most recently changed row comes last."""
        self._amendments: dict[str, dict[str, Any]] = {}

    @property
    def last_seq(self) -> int:
        return self.events[-1].seq if self.events else 0

    def append(self, event: SessionEvent) -> None:
        self.events.append(event)
        self._redo_from(len(self.events) - 1)

    def prepend(self, events: Sequence[SessionEvent]) -> None:
        self.events[:0] = [event for event in events if not self.events or event.seq < self.events[0].seq]
        self._redo_from(0)

    def replace(self, event: SessionEvent) -> None:
        """Swaps a truncated event for the whole one."""
        index = self._index(event.seq)
        self.events[index] = event
        self._redo_from(index)

    def amend(self, seq: int, **fields: Any) -> None:
        """Gives an event's row, present or to come, what only a witness of its arrival could know."""
        self._amendments.setdefault(str(seq), {}).update(fields)
        if seq <= self.last_seq:
            self._redo_from(self._index(seq))

    def after(self, seq: int) -> list[SessionEvent]:
        return self.events[self._index(seq + 1) :]

    def truncated_in(self, row: Row) -> list[SessionEvent]:
        """Which of a tool row's call and result are not whole."""
        events = self.events[self._index(int(row.order)) :]
        pair = (events[0], pair_results(events).get(events[0].seq))
        return [event for event in pair if event and event.truncated]

    def changed_since(self, revision: int) -> list[Row]:
        keys = takewhile(lambda key: self._changed_at[key] > revision, reversed(self._changed_at))
        return [self.rows[key] for key in keys]

    def _index(self, seq: int) -> int:
        return bisect_left(self.events, seq, key=lambda event: event.seq)

    def _redo_from(self, index: int) -> None:
        self.revision += 1
        for row in to_rows(self.events[self._start_of_context(index) :]):
            if row.key in self._amendments:
                row = replace(row, **self._amendments[row.key])
            if self.rows.get(row.key) != row:
                self.rows[row.key] = row
                self.message_ids.add(row.message_id)
                self._changed_at.pop(row.key, None)
                self._changed_at[row.key] = self.revision

    def _start_of_context(self, index: int) -> int:
        """A result needs its call, and a reply the messages just before it."""
        if index and isinstance(result := self.events[index].event, ToolResult):
            for earlier in range(index, -1, -1):
                call = self.events[earlier].event
                if isinstance(call, ToolCall) and call.id == result.tool_call_id:
                    return earlier
        while index and is_from_person(self.events[index - 1]):
            index -= 1
        return index
