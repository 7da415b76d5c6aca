"""Takes an authenticated action through its entry in the handler table."""

import asyncio
from hashlib import sha256
from inspect import iscoroutinefunction
from typing import Any

from seed_agents.protocol import cbor
from seed_agents.protocol.actions import MAX_NAME_BYTES, Action, parse_action
from seed_agents.protocol.envelope import Envelope
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.server.api.call import Call
from seed_agents.server.api.table import HANDLERS, Handler
from seed_agents.server.server import Server
from seed_agents.server.store import receipts
from seed_agents.server.store.database import Transaction

BY_NAME = {action.__name__: handler for action, handler in HANDLERS.items()}


async def dispatch(server: Server, envelope: Envelope) -> JsonMap:
    name = envelope.action["_"]
    if name == "Subscribe":
        raise Refusal("Subscribe is sent on the WebSocket, at /agents/ws.")
    if (handler := BY_NAME.get(name)) is None:
        raise Refusal(f"Unsupported action: {name[:MAX_NAME_BYTES]}")
    action, call = parse_action(envelope.action), Call(server, envelope)
    request = await _prepared(handler, action)
    transact = server.db.write if handler.writes else server.db.read
    outcome = await transact(_once, handler, call, action, request)
    if handler.then:
        outcome = await handler.then(call, outcome)
    return {"_": action.reply_name, **outcome}


async def _prepared(handler: Handler, action: Action[Any]) -> Any:
    if iscoroutinefunction(handler.prepare):
        return await handler.prepare(action)
    return await asyncio.to_thread(handler.prepare, action) if handler.prepare else action


def _once(tx: Transaction, handler: Handler, call: Call, action: Action[Any], request: Any) -> Any:
    key = _idempotency_key(call, action)
    # A receipt is the caller's own, so it is honoured even if what it names has since been deleted.
    if key and (outcome := receipts.earlier_outcome(tx, key)):
        return outcome
    call.named = handler.access.check(tx, call.account, action)
    outcome = handler.run(tx, call, request)
    if key:
        receipts.record(tx, key, outcome)
    return outcome


def _idempotency_key(call: Call, action: Action[Any]) -> receipts.Key | None:
    declared = {"client_request_id", "client_message_id"} & type(action).model_fields.keys()
    if not declared or (key := getattr(action, declared.pop())) is None:
        return None
    digest = sha256(cbor.encode(call.envelope.action)).digest()
    return receipts.Key(call.account, type(action).__name__, key, digest)
