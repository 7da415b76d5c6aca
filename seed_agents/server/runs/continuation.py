"""The `continue_session` verb: the conversation moves to a new session, which answers the same message."""

from uuid import uuid4

from sqlalchemy import Row

from seed_agents.protocol.model import JsonMap
from seed_agents.server.live.hub import session_hint
from seed_agents.server.runs import handoff, plans, queue
from seed_agents.server.store import chats, events, runs, sessions
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import present
from seed_agents.server.text import headline
from seed_agents.server.tools.context import ToolError

MOST_SUCCESSORS = 8
CONTINUED_TO = "continuedToSessionId"


def continue_session(tx: Transaction, run: Row, arguments: JsonMap) -> JsonMap:
    session = sessions.get(tx, run.session_id)
    asked = events.decoded(tx, session.id, run.input[0], run.input[-1]) if run.input else []
    _check(tx, session, run, asked)
    if not (title := headline(arguments["title"])):
        raise ToolError("Give the new chat a title.")
    transfer = arguments.get("transfer", {}).get("plan", "close")
    link = {"continuationId": str(uuid4()), "reason": arguments["reason"], "createdAt": tx.now}
    carried = run.plan if transfer == "carry" and plans.open_steps(run) else None
    opening = handoff.opening(tx, session, asked[0]["seq"], link, arguments, carried)

    successor = sessions.create_beside(
        tx,
        session,
        title,
        description=arguments["description"].replace("\0", ""),
        model_override=session.model_override,
        thoroughness=session.thoroughness,
        prompt=session.prompt,
        tools=session.tools,
        predecessor_id=session.id,
        continued_from=link | present(sessionId=session.id, title=session.title),
    )
    events.append(tx, successor.id, 1, events.system_note(opening))
    rules = runs.handed_down(run, run.agent_id)
    answering = queue.submit(
        tx, successor.id, [_copy(record) for record in asked], trigger_chain=run.trigger_chain, **rules
    )
    if carried:
        plans.hand_over(tx, run, answering)
    if transfer != "omit":
        plans.skip_the_rest(tx, run)
    sessions.link_to_newest_successor(tx, session.id)
    chats.follow(tx, session.id, successor.id)
    tx.publish(session_hint(session, "session-continued"))
    runs.change_to(tx, run.id, output={CONTINUED_TO: successor.id})
    return {"continuationId": link["continuationId"], "successorSessionId": successor.id, "title": title}


def _check(tx: Transaction, session: Row, run: Row, asked: list[JsonMap]) -> None:
    if session.parent_session_id or not asked:
        raise ToolError("A subagent's chat cannot be continued. Finish the task here.")
    if run.output or "continuedFrom" in asked[0]["event"].get("meta", {}):
        raise ToolError("The conversation has already moved once for this message. Answer it here.")
    if any(call.get("delegated") for turn in runs.live_in(tx, session.id) for call in turn.open_calls):
        raise ToolError("Work that you delegated is still going. Wait for its results first.")
    if len(sessions.successors(tx, session.id)) >= MOST_SUCCESSORS:
        raise ToolError(f"This chat has been continued {MOST_SUCCESSORS} times, the limit. Answer here.")


def _copy(record: JsonMap) -> JsonMap:
    origin = {"sessionId": record["sessionId"], "eventId": record["id"], "seq": record["seq"]}
    message = {name: value for name, value in record["event"].items() if name != "clientMessageId"}
    return message | {"meta": message.get("meta", {}) | {"continuedFrom": origin}}
