"""What a card needs of one script's journal. Of most entries it keeps only a name and two times."""

import json
from collections import deque
from dataclasses import dataclass
from typing import Any

from seed_agents.protocol.events import ToolCall, ToolResult
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.runs import JournalRow
from seed_agents.protocol.spans import tool_span
from seed_agents.state.runs.steps import Step, step_of
from seed_agents.state.transcript.fields import one_line
from seed_agents_ui.runs.views import ActivityLine, Tone

TAIL_LINES = 200
TAIL_CALLS = 50
_VALUE_CHARACTERS = 4000
_VALUE_ITEMS = 50
_LOG_TONES: dict[str, Tone] = {"debug": "quiet", "warn": "warning", "error": "bad"}


@dataclass
class JournalCall:
    key: str
    at: int
    name: str
    description: str
    call: ToolCall
    result: ToolResult | None = None


class Journal:
    def __init__(self) -> None:
        self.last_seq = 0
        self.line_count = self.call_count = 0
        self.tail = deque[ActivityLine](maxlen=TAIL_LINES)
        self.calls = deque[JournalCall](maxlen=TAIL_CALLS)
        self.open_waits: dict[str, JournalRow] = {}
        self.open_tools: dict[str, JournalCall] = {}
        self.steps: dict[str, Step] = {}
        """Its tool calls and waits, by their `callSeq`."""

    def add(self, row: JournalRow) -> None:
        """Takes rows in order. One that was added before is ignored."""
        if row.seq <= self.last_seq:
            return
        self.last_seq = row.seq
        key = f"{row.run_id}/{row.seq}"
        self._time(row, key)
        text, tone = self._read(row, key)
        if text:
            self.line_count += 1
            self.tail.append(ActivityLine(key, row.created_at, one_line(text), tone=tone))

    def _time(self, row: JournalRow, key: str) -> None:
        entry, pair, at = row.entry, str(row.entry.get("callSeq")), row.created_at
        match entry:
            case {"kind": "call", "op": "tool"}:
                call = _tool_call(pair, str(entry.get("tool")), entry)
                self.steps[pair] = step_of(
                    key, tool_span(call.name, call.input, status="running", started_at=at)
                )
            case {"kind": "timer" | "wait" as reason}:
                self.steps[pair] = Step(
                    key, "wait", reason, at, detail=one_line(str(entry.get("label") or ""))
                )
            case {"kind": "result" | "fired" | "event"} if step := self.steps.get(pair):
                status = "failed" if entry.get("status") == "failed" else "done"
                self.steps[pair] = step._replace(finished_at=at, status=status)

    def _read(self, row: JournalRow, key: str) -> tuple[str, Tone]:
        entry, pair = row.entry, str(row.entry.get("callSeq"))
        match entry:
            case {"kind": "call", "op": "tool"}:
                name, description = str(entry.get("tool")), str(entry.get("description") or "")
                call = _tool_call(pair, name, entry)
                self.call_count += 1
                self.calls.append(JournalCall(key, row.created_at, name, one_line(description), call))
                self.open_tools[pair] = self.calls[-1]
                return f"→ {name} {description or _compact(entry.get('input'))}", "plain"
            case {"kind": "result"} if pair in self.open_tools:
                return self._close_call(pair, entry)
            case {"kind": "wait"}:
                self.open_waits[pair] = row
                return f"waiting for {entry.get('label') or _compact(entry.get('match'))}", "warning"
            case {"kind": "event"}:
                self.open_waits.pop(pair, None)
                delivery = entry.get("delivery")
                return (f"received {_compact(delivery)}", "good") if delivery else ("timed out", "warning")
            case {"kind": "timer", "wakeAt": int(wake_at) | float(wake_at)}:
                return f"sleeping for {round(max(0, wake_at - row.created_at) / 1000, 1):,g} s", "quiet"
            case {"kind": "fired"}:
                return "woke up", "quiet"
            case {"kind": "step", "phase": "start"}:
                return f"step: {entry.get('label')}", "plain"
            case {"kind": "step", "ok": False}:
                return f"step failed: {entry.get('label')}", "bad"
            case {"kind": "step"}:
                return f"step done: {entry.get('label')}", "good"
            case {"kind": "log"}:
                text = f"{entry.get('message') or ''} {_compact(entry.get('data'))}"
                return text.strip(), _LOG_TONES.get(str(entry.get("level")), "plain")
        # A child's start and end are told from its run.
        return "", "plain"

    def _close_call(self, pair: str, entry: JsonMap) -> tuple[str, Tone]:
        opened = self.open_tools.pop(pair)
        name = opened.name
        match entry:
            case {"status": "failed", "error": {"message": message}}:
                error = str(message)
            case _:
                error = "The call failed." if entry.get("status") == "failed" else None
        opened.result = ToolResult(
            tool_call_id=pair, name=name, output=_clipped(entry.get("output")), error=_clipped(error)
        )
        return (f"✗ {name} {error}", "bad") if error else (f"✓ {name}", "quiet")


def _tool_call(call_id: str, name: str, entry: JsonMap) -> ToolCall:
    """As a model would have made it."""
    arguments = _clipped(entry.get("input"))
    if name in ("read", "write"):
        return ToolCall(id=call_id, name=name, input=arguments)
    described = {"description": entry["description"]} if entry.get("description") else {}
    return ToolCall(id=call_id, name="call", input={"tool": name, "input": arguments, **described})


def _compact(value: Any) -> str:
    return "" if value is None else json.dumps(_clipped(value), ensure_ascii=False, default=repr)


def _clipped(value: Any) -> Any:
    match value:
        case str() if len(value) > _VALUE_CHARACTERS:
            return f"{value[:_VALUE_CHARACTERS]}… and {len(value) - _VALUE_CHARACTERS:,} more characters"
        case list():
            rest = [f"… and {len(value) - _VALUE_ITEMS:,} more"] if len(value) > _VALUE_ITEMS else []
            return [_clipped(item) for item in value[:_VALUE_ITEMS]] + rest
        case dict():
            return {name: _clipped(item) for name, item in value.items()}
    return value
