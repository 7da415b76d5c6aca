"""What a row says about itself when asked."""

from collections.abc import Iterator

from seed_agents.client.events import is_brief
from seed_agents.protocol.events import Message, SessionEvent, ToolCall, Usage
from seed_agents.state import costs
from seed_agents.state.transcript.contents import content_of, downloads
from seed_agents.state.transcript.fields import as_text, one_line
from seed_agents.state.transcript.rows import Scene
from seed_agents.state.transcript.tools.view import MAX_PART_TEXT
from seed_agents.state.wording import duration
from seed_agents_ui.parts import Part
from seed_agents_ui.row_info import Fact, RowInfo

MAX_TEXT = 70_000
"""More than a person's message can hold."""

_ACTORS = {"user": "A person", "agent": "The agent", "system": "The server", "trigger": "A trigger"}


def row_info(event: SessionEvent, result: SessionEvent | None, reply: SessionEvent, scene: Scene) -> RowInfo:
    """`reply` is the first event of the reply that `event` is part of, or else `event`."""
    events, links = [event, result] if result else [event], scene.links
    sender = "Whoever started this subagent" if is_brief(event, scene.session) else _ACTORS.get(event.actor)
    parts = [_raw(each) for each in events]
    title, description = "Error", "Why a turn ended."
    match event.event:
        case Message(context_lines=lines):
            title, description = "Message", "Exactly as the model sees it."
            parts += [Part("code", "Hidden context", "\n".join(lines))] if lines else []
        case ToolCall(name=name):
            title, description = f"Tool call: {one_line(name, 80)}", "Its raw input and output."
    return RowInfo(
        title,
        description,
        parts=parts + downloads(events, links, MAX_TEXT),
        share_path=links.event(event.id),
        created_at=event.created_at,
        sender_id=(event.actor == "user" and event.event.meta and event.event.meta.account_id) or "",
        facts=[Fact("From", sender or event.actor), *(it for it in _facts(event, result, reply) if it.value)],
        timeline_key="" if event.actor in ("user", "trigger") else f"turn/{event.seq}",
    )


def _raw(event: SessionEvent) -> Part:
    name, value = content_of(event)
    title = "Markdown" if name == "message" else name.title()
    text = as_text(value, MAX_TEXT)[:MAX_TEXT]
    # Highlighting the longest would hold the page up.
    return Part("code", title, text, "" if isinstance(value, str) or len(text) > MAX_PART_TEXT else "json")


def _facts(event: SessionEvent, result: SessionEvent | None, reply: SessionEvent) -> Iterator[Fact]:
    meta = reply.event.meta
    if meta:
        yield Fact("Account", meta.account_id or "", is_id=True)
        yield Fact("Signer", meta.signer_id or "", is_id=True)
        yield Fact("Model", meta.model or "")
        yield Fact("Provider", meta.provider or "")
        yield Fact("Reasoning", meta.reasoning_level or "")
        yield Fact("Tokens", _tokens(meta.usage) if meta.usage else "")
    cost = costs.of_reply(reply)
    yield Fact("Cost", cost[:1].upper() + cost[1:])
    if meta:
        yield Fact("First token", duration(meta.turn.ttft_ms) if meta.turn and meta.turn.ttft_ms else "")
    if decision := result and result.event.meta and result.event.meta.approval:
        yield Fact(f"{decision.status.title()} by", decision.by or "Nobody answered", is_id=bool(decision.by))
    if (took := _milliseconds(event, result)) is not None:
        yield Fact("Duration", duration(took))
    if isinstance(event.event, ToolCall):
        yield Fact("Call id", event.event.id, is_id=True)
    yield Fact("Event id", event.id, is_id=True)
    yield Fact("Result id", result.id if result else "", is_id=True)
    yield Fact("Session id", event.session_id, is_id=True)
    yield Fact("Position", f"{event.seq:,}")


def _milliseconds(event: SessionEvent, result: SessionEvent | None) -> float | None:
    meta = (result or event).event.meta
    if meta and meta.duration_ms is not None:
        return meta.duration_ms
    return result.created_at - event.created_at if result else None


def _tokens(usage: Usage) -> str:
    cached = ((usage.cache_read, "read from cache"), (usage.cache_write, "written to cache"))
    kinds = [(usage.input, "in"), (usage.output, "out"), *(each for each in cached if each[0])]
    return f"{usage.total:,} ({', '.join(f'{count:,} {name}' for count, name in kinds)})"
