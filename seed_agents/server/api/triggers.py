"""Actions on triggers."""

from sqlalchemy import Row

from seed_agents.protocol import actions as a
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.server.api.access import TRIGGER, Level, authorize
from seed_agents.server.api.call import Call
from seed_agents.server.store import firings, sessions, triggers
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import present
from seed_agents.server.triggers import editing, secrets

HISTORY = 25


def list_all(tx: Transaction, call: Call, action: a.ListAgentTriggers) -> JsonMap:
    describe = _for_visitors if call.visitor(tx) else triggers.info
    return {"triggers": [describe(trigger) for trigger in triggers.of_agent(tx, action.agent_id)]}


def get(tx: Transaction, call: Call, action: a.GetAgentTrigger) -> JsonMap:
    if call.visitor(tx):
        return {"trigger": _for_visitors(call.resource), "sessions": [], "firings": []}
    return present(
        trigger=triggers.info(call.resource),
        sessions=[sessions.info(each) for each in firings.newest_sessions(tx, action.trigger_id, HISTORY)],
        firings=[firings.info(each) for each in firings.newest(tx, action.trigger_id, HISTORY)],
        webhookSecret=_secret_for_writers(tx, call, action.trigger_id),
    )


async def checked(action: a.CreateAgentTrigger | a.UpdateAgentTrigger) -> JsonMap:
    given = action.trigger if isinstance(action, a.CreateAgentTrigger) else action.patch
    if not (columns := await editing.columns_of(given)):
        raise Refusal("Give at least one of name, source, prompt, enabled and continuation.")
    keeps_limits = isinstance(action, a.CreateAgentTrigger) and action.keep_stranger_limits
    return columns | {"open_to_strangers": None} if keeps_limits else columns


def create(tx: Transaction, call: Call, columns: JsonMap) -> JsonMap:
    return _reply(
        editing.create(tx, call.server, call.resource, columns, by_owner=call.account == call.owner)
    )


async def add_secret(call: Call, reply: JsonMap) -> JsonMap:
    """Afterwards, because what `create` returns is kept unsealed, to answer a repeat."""
    secret = await call.server.db.read(_secret_for_writers, call, reply["trigger"]["id"])
    return reply | present(webhookSecret=secret)


def update(tx: Transaction, call: Call, columns: JsonMap) -> JsonMap:
    return _reply(
        editing.update(tx, call.server, call.resource, columns, by_owner=call.account == call.owner)
    )


def delete(tx: Transaction, call: Call, action: a.DeleteAgentTrigger) -> JsonMap:
    editing.remove(tx, call.resource)
    return {"triggerId": action.trigger_id}


def _reply(trigger: Row) -> JsonMap:
    return {"trigger": triggers.info(trigger)}


def _for_visitors(trigger: Row) -> JsonMap:
    """An error may quote an event or a chat."""
    return present(**triggers.info(trigger) | {"lastError": None})


def _secret_for_writers(tx: Transaction, call: Call, trigger_id: str) -> str | None:
    try:
        return secrets.of(call.server.vault, authorize(tx, call.account, Level.WRITE, TRIGGER, trigger_id))
    except Refusal:
        return None
