"""`thread:`: the agent's own chats. In a visitor's chat, only that visitor's."""

from sqlalchemy import Row

from seed_agents.protocol import cbor
from seed_agents.protocol.model import JsonMap, json_text
from seed_agents.server.store import events, sessions
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import present
from seed_agents.server.text import count
from seed_agents.server.tools.context import ToolContext, ToolError
from seed_agents.server.tools.paging import page_of_items, page_of_text
from seed_agents.server.tools.results import result_text

LISTED_THREADS = 20
SHOWN_EVENTS = 50
SEARCHED_THREADS = 500
SEARCHED_EVENTS = 2000
"""Of one thread, or of all of them together."""
GLIMPSE = 300


async def read(context: ToolContext, session_id: str, arguments: JsonMap) -> JsonMap:
    options = arguments["options"] | {"query": arguments["options"].get("query", "").strip().casefold()}
    if not session_id:
        return await context.server.db.read(_list, context, options)
    raw = arguments.get("format") == "json"
    return await context.server.db.read(_show, context, session_id.strip(), options, raw)


def _list(tx: Transaction, context: ToolContext, options: JsonMap) -> JsonMap:
    query, limit = options["query"], options.get("limit", LISTED_THREADS)
    threads, budget = [], SEARCHED_EVENTS
    scope = present(agent_id=context.agent.id, visitor=context.only_chats_of)
    for session in sessions.page(tx, SEARCHED_THREADS, top_level=False, **scope):
        match = None
        if query not in f"{session.title or ''}\n{session.description or ''}".casefold():
            start = max(0, session.last_seq - budget)
            budget -= session.last_seq - start
            said = (event.get("content", "") for event in _payloads(tx, session, start))
            if not (match := next((text for text in said if query in text.casefold()), None)):
                continue
        threads.append(_listed(session) | present(match=match and _around(match, query)))
        if len(threads) == limit:
            break
    reach = "" if budget else " Older chats were searched by title only."
    summary = f"Found {count(len(threads), 'chat')}, newest first.{reach}"
    return {"summary": summary, **page_of_items("threads", threads, options.get("offset", 0))}


def _show(tx: Transaction, context: ToolContext, session_id: str, options: JsonMap, raw: bool) -> JsonMap:
    session = sessions.find(tx, session_id)
    if (
        session is None
        or session.agent_id != context.agent.id
        or context.only_chats_of not in (None, session.visitor)
    ):
        raise ToolError("You have no chat with that id. Read `thread:` for a list.", 404)
    records = _chosen(tx, session, options)
    whole = len(records) == 1
    lines = (json_text(record) if raw else _line(record, whole) for record in records)
    span = f"Events {records[0]['seq']} to {records[-1]['seq']}" if records else "No events"
    advice = "" if whole else " For one event in full, set fromSeq and toSeq to its number."
    return {
        **_listed(session),
        "summary": f"{span} of {session.last_seq} in “{session.title or 'Untitled'}”.{advice}",
        **page_of_text("markdown", "\n\n".join(lines), options.get("offset", 0)),
    }


def _chosen(tx: Transaction, session: Row, options: JsonMap) -> list[JsonMap]:
    """From `fromSeq` onwards if that is given, and otherwise the newest."""
    query, limit = options["query"], options.get("limit", SHOWN_EVENTS)
    span = SEARCHED_EVENTS if query else limit
    last = min(options.get("toSeq") or session.last_seq, session.last_seq)
    first = options.get("fromSeq") or last - span + 1
    found = events.between(tx, session.id, first - 1, min(last + 1, first + span), whole=first == last)
    records = [
        record for record in map(cbor.decode, found) if query in record["event"].get("content", "").casefold()
    ]
    return records[:limit] if options.get("fromSeq") else records[-limit:]


def _payloads(tx: Transaction, session: Row, after: int) -> list[JsonMap]:
    records = events.between(tx, session.id, after, session.last_seq + 1, whole=False)
    return [cbor.decode(record)["event"] for record in records]


def _line(record: JsonMap, whole: bool) -> str:
    event = record["event"]
    match event["type"]:
        case "message":
            attached = (f"\n(Attached: {each['name']})" for each in event.get("attachments", ()))
            speaker = event.get("actor", event["role"])
            return f"[{record['seq']}] {speaker}: {event['content']}{''.join(attached)}"
        case "tool_call":
            label, text = f"call to {event['name']}", json_text(event["input"])
        case "tool_result":
            label, text = f"result of {event['name']}", result_text(event)
            # With nothing in front, offsets go on from where the model's own copy was cut.
            if whole:
                return text
        case kind:
            label, text = kind, event.get("message") or event.get("title", "")
    return f"[{record['seq']}] {label}: {text if whole or len(text) <= GLIMPSE else text[:GLIMPSE] + '…'}"


def _listed(session: Row) -> JsonMap:
    return present(
        address=f"thread:{session.id}",
        title=session.title,
        description=session.description,
        updatedAt=session.updated_at,
    )


def _around(text: str, query: str) -> str:
    start = max(0, text.casefold().find(query) - GLIMPSE // 2)
    return text[start : start + GLIMPSE]
