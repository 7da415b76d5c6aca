"""The whole of what an event holds, which can be too much for a page."""

from collections.abc import Iterable
from typing import Any

from seed_agents.protocol.events import ErrorEvent, Message, SessionEvent, ToolCall, ToolResult
from seed_agents.state.transcript.fields import as_text
from seed_agents.state.transcript.links import Links
from seed_agents_ui.parts import Item, Part


def content_of(event: SessionEvent) -> tuple[str, Any]:
    """What it is called, and the text or data itself."""
    match event.event:
        case Message(content=text):
            return "message", text
        case ToolCall(input=value):
            return "input", value
        case ToolResult(error=str(text)) | ErrorEvent(message=text):
            return "error", text
        case ToolResult(output=value):
            return "output", value
    return "event", event.event.to_wire()


def downloads(events: Iterable[SessionEvent], links: Links, limit: int) -> list[Part]:
    """Offers those of `events` that hold more than `limit` characters."""
    offers = []
    for event in events:
        name, value = content_of(event)
        if event.truncated or len(as_text(value, limit)) > limit:
            offers.append(Item(f"Download the whole {name}", links.event_download(event.seq)))
    return [Part("downloads", text="Long text is cut short here.", listed=offers)] if offers else []
