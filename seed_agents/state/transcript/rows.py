"""Events into rows."""

import json
from collections.abc import Sequence
from typing import Any

from seed_agents.protocol.events import ErrorEvent, Message, SessionEvent, ToolCall, ToolResult
from seed_agents.protocol.tools import TOOLS
from seed_agents_ui.tool_row import ToolKind, ToolUse
from seed_agents_ui.transcript_row import Row

MAX_TOOL_TEXT = 200_000
"""Characters of an input or output on the page. Laying out megabytes would freeze it."""
_MAX_SUBJECT = 200
_CLOCK_SLACK_MS = 100

_TOOL_KINDS: dict[str, ToolKind] = {
    "read": "read",
    "write": "write",
    "search": "search",
    "web_search": "search",
    "execute": "execute",
    "delegate": "delegate",
}
_SUBJECT_FIELDS = ("description", "address", "query", "title", "brief")


def to_rows(events: Sequence[SessionEvent]) -> list[Row]:
    """The rows of any unbroken stretch of a log, in order. A row's key is its first event's `seq`.

    A result whose call lies before the stretch has no row here.
    """
    results = pair_results(events)
    rows = []
    for index, event in enumerate(events):
        key, order = str(event.seq), event.seq
        match event.event:
            case Message() as message if is_from_person(event):
                text = message.raw_markdown or message.content
                rows.append(Row(key, order, "user", text, message_id=message.client_message_id or ""))
            case Message() as message if is_reply(event):
                if message.content.strip() or message.reasoning:
                    rows.append(_reply_row(events, index, message))
            case Message(content=text):
                rows.append(Row(key, order, "system", text))
            case ErrorEvent(message=text):
                rows.append(Row(key, order, "error", text))
            case ToolCall() as call:
                result = results.get(event.seq)
                clipped = bool(event.truncated or (result and result.truncated))
                rows.append(Row(key, order, "tool", tool=_tool_use(call, result), clipped=clipped))
    return sorted(rows, key=lambda row: row.order)


def is_from_person(event: SessionEvent) -> bool:
    return isinstance(event.event, Message) and event.actor == "user"


def is_reply(event: SessionEvent) -> bool:
    return isinstance(event.event, Message) and event.actor == "agent" and event.event.role == "assistant"


def pair_results(events: Sequence[SessionEvent]) -> dict[int, SessionEvent]:
    """Each result, by its call's `seq`. Some providers use the same call ids in every turn."""
    calls: dict[str, int] = {}
    results = {}
    for event in events:
        match event.event:
            case ToolCall(id=call_id):
                calls[call_id] = event.seq
            case ToolResult(tool_call_id=call_id) if call_id in calls:
                results[calls[call_id]] = event
    return results


def _reply_row(events: Sequence[SessionEvent], index: int, message: Message) -> Row:
    event, meta = events[index], message.meta
    # A reply is stored when it ends. It is shown where it began: above the messages sent meanwhile.
    began = event.created_at - ((meta and meta.duration_ms) or 0) + _CLOCK_SLACK_MS
    while index and is_from_person(events[index - 1]) and events[index - 1].created_at > began:
        index -= 1
    return Row(
        str(event.seq),
        events[index].seq - 0.5,
        "assistant",
        message.content,
        reasoning=message.reasoning or "",
        interrupted=bool(meta and meta.interrupted),
    )


def _tool_use(call: ToolCall, result: SessionEvent | None) -> ToolUse:
    name, fields = call.name, call.input if isinstance(call.input, dict) else {}
    if name == "call" and isinstance(fields.get("tool"), str):
        inner = fields.get("input")
        name, fields = fields["tool"], (inner if isinstance(inner, dict) else {}) | fields
    subject = next((fields[each] for each in _SUBJECT_FIELDS if isinstance(fields.get(each), str)), "")
    match result and result.event:
        case ToolResult(error=str(error)):
            status, output = "failed", error
        case ToolResult(output=value):
            status, output = "done", value
        case _:
            status, output = "running", None
    return ToolUse(
        name=name,
        label=TOOLS[name].label if name in TOOLS else name,
        kind=_TOOL_KINDS.get(name, "other"),
        subject=subject[:_MAX_SUBJECT],
        status=status,
        input=_as_text(call.input),
        output=_as_text(output),
    )


def _as_text(value: Any) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False, default=repr)
    left_out = len(text) - MAX_TOOL_TEXT
    return f"{text[:MAX_TOOL_TEXT]}\n… and {left_out:,} more characters" if left_out > 0 else text
