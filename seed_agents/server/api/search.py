"""Searching every chat that the caller can open."""

from collections.abc import Sequence

from sqlalchemy import Row, bindparam, select

from seed_agents.protocol import actions as a
from seed_agents.protocol import cbor
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.server.api.access import SESSION, Level, authorize, standing_on
from seed_agents.server.api.call import Call, page_size
from seed_agents.server.search import index
from seed_agents.server.search.indexer import said_in
from seed_agents.server.search.query import Phrase, parse
from seed_agents.server.search.snippets import snippet
from seed_agents.server.store import agents, collaborators, events, runs, sessions, tables
from seed_agents.server.store.database import Transaction

CATCH_UP_SECONDS = 2
_FROM_THE_NEWEST = (2**53, 0)
_VISITED = select(tables.sessions.c.agent_id).filter_by(visitor=bindparam("account")).distinct()


def find_owners(tx: Transaction, call: Call, action: a.SearchSessions) -> tuple[a.SearchSessions, list[str]]:
    return action, list(_scopes(tx, call))


async def search(call: Call, found: tuple[a.SearchSessions, list[str]]) -> JsonMap:
    action, owners = found
    size = page_size(action.limit)
    if not (phrases := parse(action.query)):
        return {"hits": []}
    is_current = await call.server.indexer.catch_up(owners, CATCH_UP_SECONDS)
    return await call.server.db.read(_page, call, action, phrases, size) | {"indexing": not is_current}


def _scopes(tx: Transaction, call: Call) -> index.Scopes:
    account, is_admitted = call.account, call.server.admission.lists
    visited = [agent_id for (agent_id,) in tx.all(_VISITED, account=account)]
    labels: dict[str, list[str]] = {}
    for agent in agents.among(tx, {*collaborators.shared_with(tx, account), *visited}):
        if standing := standing_on(tx, account, agent):
            names = (agent.id, standing.visitor) if standing.visitor else (agent.id,)
            labels.setdefault(agent.account, []).append(index.label(*names))
    return {owner: each for owner, each in (labels | {account: None}).items() if is_admitted(owner)}


def _page(
    tx: Transaction, call: Call, action: a.SearchSessions, phrases: Sequence[Phrase], size: int
) -> JsonMap:
    before = (action.after.created_at, action.after.origin) if action.after else _FROM_THE_NEWEST
    wanted = [*phrases, index.TITLE] if action.titles_only else phrases
    # Access may have changed while the index caught up.
    found, stopped_at = index.newest(tx, _scopes(tx, call), wanted, before, size + 1)
    chats = {each: sessions.get(tx, each) for each in {passage.session_id for passage in found[:size]}}
    their_agents = agents.among(tx, {chat.agent_id for chat in chats.values()})
    names = {agent.id: cbor.decode(agent.outline)["name"] for agent in their_agents}
    hits = [_hit(tx, call, passage, chats[passage.session_id], names, phrases) for passage in found[:size]]
    reply = {"hits": [hit.to_wire() for hit in hits], "hasMore": len(found) > size}
    if stopped_at and not reply["hasMore"]:
        reply["stoppedAt"] = a.SearchCursor(created_at=stopped_at[0], origin=stopped_at[1]).to_wire()
    return reply


def _hit(
    tx: Transaction,
    call: Call,
    passage: Row,
    chat: Row,
    agent_names: dict[str, str],
    phrases: Sequence[Phrase],
) -> a.SearchHit:
    record: JsonMap = {"event": {}}
    if passage.seq != index.TITLE_SEQ:
        [record] = events.decoded(tx, chat.id, passage.seq, passage.seq)
    kind, text = said_in(record["event"]) or ("title", chat.title or "")
    return a.SearchHit(
        session_id=chat.id,
        title=chat.title,
        agent_id=chat.agent_id,
        agent_name=agent_names[chat.agent_id],
        **_sender(tx, call, chat, record) if kind == "user" else {"kind": kind},
        event_id=record.get("id"),
        created_at=passage.created_at,
        snippet=snippet(text, phrases),
        cursor=a.SearchCursor(created_at=passage.created_at, origin=passage.origin),
    )


def _sender(tx: Transaction, call: Call, chat: Row, record: JsonMap) -> JsonMap:
    """The log gives the role `user` to all that the model is to answer, whoever wrote it."""
    message = record["event"]
    if account_id := message.get("meta", {}).get("accountId"):
        return {"kind": "user", "account_id": account_id}
    if not (run := record["seq"] == 1 and chat.run_id and runs.find(tx, chat.run_id)):
        return {"kind": "channel" if message.get("contextLines") else "user"}
    if run.origin == "system":
        # The owner spawned it by hand.
        return {"kind": "user", "account_id": chat.account}
    return {"kind": "brief", "briefed_by": _agent_above(tx, call, chat)}


def _agent_above(tx: Transaction, call: Call, chat: Row) -> str | None:
    try:
        parent = authorize(tx, call.account, Level.READ, SESSION, chat.parent_session_id or "")
    except Refusal:
        return None
    return cbor.decode(agents.of(tx, parent).outline)["name"]
