"""The message that opens a successor: where it comes from, the model's notes, and some of what was said."""

from collections.abc import Iterable

from sqlalchemy import Row

from seed_agents.protocol.model import JsonMap, json_text
from seed_agents.protocol.tools.work import HANDOFF_LISTS
from seed_agents.server.store import events, sessions
from seed_agents.server.store.database import Transaction
from seed_agents.server.tools.context import ToolError

NOTES_BYTES = 20 * 1024
EXCERPTS_BYTES = 10 * 1024
RECENT_BYTES = 8 * 1024
LINE_BYTES = 2 * 1024
EVENTS_AT_A_TIME = 40
LONGEST_CHAIN = 100

_NEEDS = {
    "resource": ("url",),
    "memory": ("path",),
    "session_event": ("seq",),
    "session_events": ("fromSeq", "toSeq"),
}


def opening(
    tx: Transaction, session: Row, seq: int, link: JsonMap, arguments: JsonMap, plan: JsonMap | None
) -> str:
    """Raises `ToolError`. `seq` is that of the message that the successor will answer."""
    chain = _chain(tx, session)
    sources = arguments.get("sources", [])
    notes = [
        _element("handoff", _escaped(_markdown(arguments["handoff"], plan))),
        _element("sources", "\n".join(_source_line(source, session) for source in sources)),
    ]
    if sum(len(part.encode()) for part in notes) > NOTES_BYTES:
        raise ToolError(f"The handoff and sources are over {NOTES_BYTES >> 10} KiB. Shorten them.")
    links = [
        f'<origin session="{chain[-1]}" />',
        f'<predecessor session="{session.id}" title="{_attribute(session.title or "")}" '
        f'edge="{link["continuationId"]}" />',
        f'<initiating_event seq="{seq}" />',
        f'<projection reason="{link["reason"]}" />',
    ]
    earlier = events.decoded(tx, session.id, seq - EVENTS_AT_A_TIME, seq - 1)
    said = [each for each in earlier if each["event"]["type"] == "message" and "actor" not in each["event"]]
    said = [each for each in said if not events.is_command(each["event"])]
    recent = _within(map(_line, reversed(said)), RECENT_BYTES)
    parts = [_element("session_continuation", "\n".join(links)), *notes, *_excerpts(tx, sources, chain)]
    return "\n\n".join(parts + ([_element("recent_exchanges", "\n".join(recent[::-1]))] if recent else []))


def _chain(tx: Transaction, session: Row) -> list[str]:
    """The ids of the session and of those it continues, newest first."""
    chain, link = [], session
    while link and len(chain) < LONGEST_CHAIN:
        chain.append(link.id)
        link = link.predecessor_id and sessions.find(tx, link.predecessor_id)
    return chain


def _markdown(handoff: JsonMap, plan: JsonMap | None) -> str:
    sections = {"Purpose": handoff["purpose"], "Current request": handoff["currentRequest"]}
    for name, heading in HANDOFF_LISTS.items():
        sections[heading] = "\n".join(f"- {item}" for item in handoff.get(name, []))
    if plan:
        sections["Plan"] = "\n".join(f"- {s['label']} (`{s['id']}`, {s['status']})" for s in plan["steps"])
    return "\n\n".join(f"## {heading}\n\n{text}" for heading, text in sections.items() if text.strip())


def _source_line(source: JsonMap, session: Row) -> str:
    if missing := [name for name in _NEEDS[source["kind"]] if name not in source]:
        raise ToolError(f"A source of kind {source['kind']} needs {' and '.join(missing)}.")
    match source["kind"]:
        case "resource":
            pinned = [f" ({name} {source[name]})" for name in ("version", "blockId") if name in source]
            where = source["url"] + "".join(pinned)
        case "memory":
            where = f"~/memory/{source['path'].removeprefix('~/memory/').lstrip('/')}"
        case _:
            first, last = _range(source)
            span = f"event {first}" if first == last else f"events {first} to {last}"
            where = f"thread:{source.get('sessionId', session.id)} ({span})"
    return _escaped(" ".join(f"- {where}: {source['relevance']}".split()))


def _range(source: JsonMap) -> list[int]:
    """The first and last sequence number."""
    return sorted(int(source[name]) for name in (_NEEDS[source["kind"]] * 2)[:2])


def _excerpts(tx: Transaction, sources: list[JsonMap], chain: list[str]) -> list[str]:
    """Only this conversation is quoted. Any other is just listed, for `read` to check the access to."""
    quoted = [
        source
        for source in sources
        if source["kind"].startswith("session_") and source.get("sessionId", chain[0]) in chain
    ]
    excerpts = []
    for source in quoted:
        session_id, (first, last) = source.get("sessionId", chain[0]), _range(source)
        records = events.decoded(tx, session_id, first, min(last, first + EVENTS_AT_A_TIME))
        share = EXCERPTS_BYTES // len(quoted) - 120
        if lines := _within((_line(record, min(share, LINE_BYTES)) for record in records), share):
            attributes = f' session="{session_id}" from="{first}" to="{records[len(lines) - 1]["seq"]}"'
            excerpts.append(_element("excerpt", "\n".join(lines), attributes))
    return excerpts


def _line(record: JsonMap, most_bytes: int = LINE_BYTES) -> str:
    event = record["event"]
    who = event.get("actor") or event.get("role") or event["type"]
    text = event["content"] if "content" in event else json_text(event)
    whole = _escaped(f"[{record['seq']}] {who}: {text[:most_bytes]}").encode()
    return (
        whole.decode() if len(whole) < most_bytes else f"{whole[: most_bytes - 4].decode(errors='ignore')}…"
    )


def _within(lines: Iterable[str], most_bytes: int) -> list[str]:
    kept = []
    for line in lines:
        if (most_bytes := most_bytes - len(line.encode()) - 1) < 0:
            break
        kept.append(line)
    return kept


def _element(name: str, content: str, attributes: str = "") -> str:
    return f"<{name}{attributes}>\n{content}\n</{name}>"


def _escaped(text: str) -> str:
    """Keeps text from opening or closing an element."""
    return text.replace("<", "\\u003c")


def _attribute(text: str) -> str:
    return _escaped(text).replace('"', "'")
