"""Events into rows."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from seed_agents.client.events import is_brief
from seed_agents.hypermedia.markdown import MarkdownLimitError, to_blocks, to_markdown
from seed_agents.protocol.events import ErrorEvent, Message, SessionEvent, ToolCall, ToolResult
from seed_agents.protocol.records import SessionInfo
from seed_agents.protocol.triggers import StartedByTrigger
from seed_agents.state.file_urls import RASTER_TYPES
from seed_agents.state.transcript.contents import downloads
from seed_agents.state.transcript.links import Links
from seed_agents.state.transcript.tools import tool_use
from seed_agents.state.transcript.tools.view import MAX_PART_TEXT
from seed_agents.state.transcript.trigger import has_trigger_tags, prompt_in, trigger_view
from seed_agents.state.wording import file_size
from seed_agents_ui.parts import Part
from seed_agents_ui.rows import AttachedFile, Origin, Row

_CLOCK_SLACK_MS = 100
_SENT_UNOPENED = 1500
"""Characters. A tool row that holds more goes to the page without them, until it is opened."""


@dataclass
class Scene:
    """What rows show that is not in the log. Tool calls are known by their `seq`."""

    links: Links = field(default_factory=Links)
    session: SessionInfo | None = None
    """As it was first read, for how it began."""
    trigger: StartedByTrigger | None = None
    settled_seq: int = 0
    """The turns up to this event are over."""
    held: bool = False
    """The chat waits for an approval, and so do its calls that have no result."""
    once_held: set[int] = field(default_factory=set)
    """They may go on after later turns have ended."""
    opened: set[int] = field(default_factory=set)
    output_tails: dict[int, str] = field(default_factory=dict)


def row_at(
    index: int, events: Sequence[SessionEvent], results: Mapping[int, SessionEvent], scene: Scene
) -> Row | None:
    """Its key is its event's `seq`. A result has no row, but shows in its call's."""
    event = events[index]
    row = Row("system", key=str(event.seq), order=event.seq, event_id=event.id)
    match event.event:
        case Message(content=text) if event.actor == "system" and text.startswith("<session_continuation"):
            return replace(row, kind="handoff")
        case Message(content=text) if _is_from_trigger(event, text, scene):
            trigger = trigger_view(scene.trigger, scene.links)
            return replace(row, kind="trigger", text=prompt_in(text), trigger=trigger)
        case Message() as message if is_from_person(event):
            return _question(row, message, scene.links, is_brief(event, scene.session))
        case Message() as message if is_reply(event):
            return _reply(row, message, index, events)
        case Message(content=text) if event.command:
            return replace(row, kind="command", text=text, failed=event.command == "failed")
        case Message(content=text):
            return replace(row, text=text[:MAX_PART_TEXT])
        case ErrorEvent(message=text):
            return replace(row, kind="error", text=text[:MAX_PART_TEXT])
        case ToolCall() as call:
            return _tool(row, call, event, results.get(event.seq), scene)
    return None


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


def _is_from_trigger(event: SessionEvent, text: str, scene: Scene) -> bool:
    """Some servers store it as a person's message. Tags that a person really typed must still show."""
    if event.actor == "trigger":
        return True
    unsigned = event.seq == 1 or not (event.event.meta and event.event.meta.account_id)
    return bool(scene.trigger) and event.actor != "agent" and unsigned and has_trigger_tags(text)


def _as_typed(message: Message) -> str:
    """The model reads a message's blocks, so those are shown unless its text says the same."""
    text = message.raw_markdown or message.content
    with suppress(MarkdownLimitError):
        written = to_markdown(message.blocks or [])
        if written not in ("", text) and written != to_markdown(to_blocks(text)):
            return written
    return text


def _question(row: Row, message: Message, links: Links, briefs: bool) -> Row:
    files = [
        AttachedFile(
            file.name, file_size(file.size), links.attachment(file.id), file.mime_type in RASTER_TYPES
        )
        for file in message.attachments or []
    ]
    sender = (message.meta and message.meta.account_id) or ""
    is_command = bool(message.meta and message.meta.command)
    return replace(
        row,
        kind="user",
        text=_as_typed(message),
        message_id=message.client_message_id or "",
        origin=Origin(sender, "\n".join(message.context_lines or []), files, is_command, briefs),
    )


def _reply(row: Row, message: Message, index: int, events: Sequence[SessionEvent]) -> Row | None:
    if not (message.content.strip() or message.reasoning):
        return None
    meta = message.meta
    # A reply is stored when it ends. It is shown where it began: above the messages sent meanwhile.
    began = events[index].created_at - ((meta and meta.duration_ms) or 0) + _CLOCK_SLACK_MS
    while index and is_from_person(events[index - 1]) and events[index - 1].created_at > began:
        index -= 1
    return replace(
        row,
        order=events[index].seq - 0.5,
        kind="assistant",
        text=message.content,
        reasoning=message.reasoning or "",
        interrupted=bool(meta and meta.interrupted),
    )


def _tool(row: Row, call: ToolCall, event: SessionEvent, ending: SessionEvent | None, scene: Scene) -> Row:
    # A child, and a tool that a person runs, work on while the session reads as idle.
    abandoned = event.seq <= scene.settled_seq and call.name != "delegate" and event.actor != "user"
    abandoned &= event.seq not in scene.once_held
    result = ending.event if ending and isinstance(ending.event, ToolResult) else None
    use = tool_use(call, result, links=scene.links, abandoned=abandoned)
    if scene.held and result is None and event.actor != "user":
        use = replace(tool_use(call, None, links=scene.links), status="waiting", outcome="Waiting")
    parts = [*use.parts, *downloads(filter(None, (event, ending)), scene.links, MAX_PART_TEXT)]
    clipped = event.seq not in scene.opened and sum(map(_weight, parts)) > _SENT_UNOPENED
    tail = scene.output_tails.get(event.seq, "") if use.status == "running" else ""
    use = replace(use, parts=[] if clipped else parts, output_tail=tail)
    return replace(row, kind="tool", tool=use, clipped=clipped)


def _weight(part: Part) -> int:
    return len(part.text) + sum(len(item.label + item.href + item.detail) for item in part.listed)
