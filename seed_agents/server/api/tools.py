"""A person running a tool in a session."""

from typing import Any

from sqlalchemy import Row

from seed_agents.protocol import actions as a
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.server.api.call import Call
from seed_agents.server.store import agents, user_calls
from seed_agents.server.store.database import Transaction
from seed_agents.server.tools.context import ToolContext
from seed_agents.server.tools.validation import can_be_logged


def log_call(tx: Transaction, call: Call, action: a.InvokeSessionTool) -> tuple[ToolContext, Row, Any]:
    session = call.resource
    if not can_be_logged(action.input):
        raise Refusal("The input is nested too deeply.")
    sender = {"accountId": call.account, "signerId": call.envelope.signer_id}
    logged = user_calls.begin(tx, session.id, action.verb, action.input, sender)
    agent = agents.of(tx, session)
    return ToolContext(call.server, agent, session_id=session.id, actor="user"), logged, action.input


async def run_call(call: Call, work: tuple[ToolContext, Row, Any]) -> JsonMap:
    event_id, outcome = await call.server.wrench.run(*work)
    if event_id is None:
        raise Refusal("The chat was deleted while the tool ran.", 404)
    result = {name: outcome[name] for name in ("output", "error") if name in outcome}
    return {"sessionId": call.resource.id, "resultEventId": event_id, **result}
