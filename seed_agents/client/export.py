"""A session as a Markdown or JSON document, one page of its log in memory at a time.

export = await export_session(client, session_id, "markdown")
async for text in export.pieces:
    file.write(text)
"""

import asyncio
import re
from collections.abc import AsyncGenerator, AsyncIterable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from markdown_it import MarkdownIt

from seed_agents.client.client import AgentsClient
from seed_agents.client.events import PAGE_SIZE, events_through, is_brief
from seed_agents.protocol.actions import GetAgent, GetSession
from seed_agents.protocol.events import ErrorEvent, Message, SessionEvent, ToolCall, ToolResult
from seed_agents.protocol.model import json_text
from seed_agents.protocol.records import SessionInfo
from seed_agents.protocol.times import utc_at

Format = Literal["markdown", "json"]
_LONGEST_NAME_BYTES = 150
_NOT_IN_FILE_NAMES = re.compile(r'[\s/\\:*?"<>|]+')
_MARKUP = re.compile(r"[\\`*_\[\]<>#&~|$]")
_WINDOWS_DEVICE = re.compile(r"^(?=(?:CON|PRN|AUX|NUL|COM\d|LPT\d) *(?:\.|$))", re.IGNORECASE)
_TAG_OR_IMAGE = re.compile(r"</?[A-Za-z][A-Za-z0-9-]*+(?![^\s/>])|<[!?]|!\[")
_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table")
_SPEAKERS = {"user": "User", "system": "System", "trigger": "Trigger"}


@dataclass(frozen=True)
class Export:
    file_name: str
    pieces: AsyncGenerator[str]


async def export_session(client: AgentsClient, session_id: str, form: Format) -> Export:
    """It ends where the log ends now. A chat that cannot be read is refused here, before any piece."""
    tail = await client.send(GetSession(session_id=session_id, limit=PAGE_SIZE))
    session, events = tail.session, events_through(client, tail)
    agent = (await client.send(GetAgent(agent_id=session.agent_id))).agent.definition.name
    title = session.title or "Chat"
    if form == "json":
        return Export(file_name(title, ".json"), _as_json(session, agent, events))
    return Export(file_name(title, ".md"), _as_markdown(session, title, agent, events))


def file_name(title: str, ending: str) -> str:
    """One that every system takes, and that names no other folder."""
    printable = "".join(each if each.isprintable() else " " for each in title)
    name = _NOT_IN_FILE_NAMES.sub(" ", printable).encode()[:_LONGEST_NAME_BYTES].decode(errors="ignore")
    return _WINDOWS_DEVICE.sub("_", name.strip(". ") or "Untitled") + ending


async def _as_json(
    session: SessionInfo, agent: str, events: AsyncIterable[SessionEvent]
) -> AsyncGenerator[str]:
    head = {"format": "seed-agents/session", "version": 1, "agentName": agent, "session": session.to_wire()}
    yield json_text(head).removesuffix("}") + ',"events":['
    comma = ""
    async for event in events:
        yield f"{comma}\n{json_text(event.to_wire())}"
        comma = ","
    yield "\n]}\n"


async def _as_markdown(
    session: SessionInfo, title: str, agent: str, events: AsyncIterable[SessionEvent]
) -> AsyncGenerator[str]:
    yield f"# {_plain(title)}\n\nA chat with {_plain(agent)}. Times are in UTC.\n"
    async for event in events:
        speaker = "Brief" if is_brief(event, session) else _plain(_SPEAKERS.get(event.actor, agent))
        write = partial(_parts_of, event, speaker)
        if parts := await asyncio.to_thread(write) if _needs_the_parser(event) else write():
            yield "\n" + "\n\n".join(parts) + "\n"


def _needs_the_parser(event: SessionEvent) -> bool:
    """Only that can hold up the event loop. For the rest, a thread would cost more than the work."""
    said = event.event
    return isinstance(said, Message) and bool(_TAG_OR_IMAGE.search(f"{said.content}\n{said.reasoning}"))


def _parts_of(event: SessionEvent, speaker: str) -> list[str]:
    time = f"{utc_at(event.created_at):%Y-%m-%d %H:%M}"
    match event.event:
        case Message() as message:
            sender = message.meta and message.meta.account_id
            who = f"{speaker} {_plain(sender[-8:])}" if sender and event.actor == "user" else speaker
            return [f"## {who} · {time}", *_message(message)]
        case ToolCall(name=name, input=value):
            return [f"### {speaker} called {_plain(name)}", _fenced(value)]
        case ToolResult(name=name, error=str(error)):
            return [f"### {_plain(name)} failed", _fenced(error)]
        case ToolResult(name=name, output=value):
            return [f"### {_plain(name)} returned", _fenced(value)]
        case ErrorEvent(message=text):
            return [f"## Error · {time}", _fenced(text)]
    return []


def _message(message: Message) -> list[str]:
    files = ", ".join(_plain(file.name) for file in message.attachments or ())
    parts = [
        message.reasoning and f"Reasoning:\n\n{_quoted(message.reasoning)}",
        message.reasoning and message.content.strip() and "Reply:",
        message.content.strip() and _quoted(message.content),
        files and f"Attached: {files}",
        message.context_lines and "Context:\n\n" + _fenced("\n".join(message.context_lines)),
        message.meta and message.meta.interrupted and "Interrupted.",
    ]
    return [part for part in parts if isinstance(part, str) and part]


def _quoted(markdown: str) -> str:
    """In a quote, no heading passes for another speaker's, and a fence left open swallows nothing.

    A viewer would obey HTML and fetch images, which the chat does not, so text with either is fenced.
    """
    lines = re.split(r"\r\n?|\n", markdown.strip("\r\n"))
    quote = "\n".join(f"> {line}" if line else ">" for line in lines)
    return _fenced(markdown) if _has_tag_or_image(quote) else quote


def _has_tag_or_image(markdown: str) -> bool:
    """Outside its code."""
    if not (found := len(_TAG_OR_IMAGE.findall(markdown))):
        return False
    tokens = (each for block in _PARSER.parse(markdown) for each in block.children or [block])
    code = (each.content for each in tokens if each.type in ("fence", "code_block", "code_inline"))
    return found > sum(len(_TAG_OR_IMAGE.findall(each)) for each in code)


def _fenced(value: Any) -> str:
    language, text = ("text", value) if isinstance(value, str) else ("json", json_text(value, indent=2))
    fence = "`" * (1 + max(map(len, re.findall(r"``+", text)), default=2))
    return f"{fence}{language}\n{text}\n{fence}"


def _plain(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
