"""Takes an authenticated action through its entry in the handler table."""

import asyncio
from collections.abc import Callable
from hashlib import sha256
from inspect import iscoroutinefunction
from typing import Any

from seed_agents.protocol import cbor
from seed_agents.protocol.actions import MAX_NAME_BYTES, Action, parse_action
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.server.api.call import Call
from seed_agents.server.api.table import HANDLERS, OPEN_TO_THE_UNLISTED, TAKING_ROOM, Handler
from seed_agents.server.store import receipts
from seed_agents.server.store.database import Transaction

BY_NAME = {action.__name__: handler for action, handler in HANDLERS.items()}


async def dispatch(call: Call) -> JsonMap:
    server, envelope = call.server, call.envelope
    name = envelope.action["_"]
    if name == "Subscribe":
        raise Refusal("Subscribe is sent on the WebSocket, at /agents/ws.")
    if (handler := BY_NAME.get(name)) is None:
        raise Refusal(f"Unsupported action: {name[:MAX_NAME_BYTES]}")
    server.rates.take(envelope.account_id, writes=handler.writes)
    action = parse_action(envelope.action)
    if server.storage.most_bytes and type(action) in TAKING_ROOM:
        await _require_room(handler, call, action)
    request = await _prepared(handler.prepare, action) if handler.prepare else action
    read = server.db.glance if handler.brief else server.db.read
    transact = server.db.write if handler.writes else read
    outcome = await transact(_once, handler, call, action, request)
    if handler.then:
        outcome = await handler.then(call, outcome)
    return {"_": action.reply_name, **outcome}


async def _require_room(handler: Handler, call: Call, action: Action[Any]) -> None:
    """Before the write, which must not wait for a measurement."""

    def is_new(tx: Transaction) -> bool:
        if (key := _idempotency_key(call, action)) and receipts.earlier_outcome(tx, key):
            return False
        _check_access(tx, handler, call, action)
        return True

    if await call.server.db.read(is_new):
        more = await call.server.db.read(handler.room, call.resource) if handler.room else 0
        await call.server.storage.require(call.owner, call.envelope.size + more, TAKING_ROOM[type(action)])


def _check_access(tx: Transaction, handler: Handler, call: Call, action: Action[Any]) -> None:
    call.named = handler.access.check(tx, call.account, action)
    if call.named or (handler.writes and type(action) not in OPEN_TO_THE_UNLISTED):
        call.server.admission.require(call.account, call.owner)


async def _prepared(prepare: Callable[[Any], Any], action: Action[Any]) -> Any:
    return await (prepare(action) if iscoroutinefunction(prepare) else asyncio.to_thread(prepare, action))


def _once(tx: Transaction, handler: Handler, call: Call, action: Action[Any], request: Any) -> Any:
    key = _idempotency_key(call, action)
    # A receipt is the caller's own, so it is honoured even if what it names has since been deleted.
    if key and (outcome := receipts.earlier_outcome(tx, key)):
        return outcome
    if handler.writes and not key:
        receipts.use_envelope(tx, call.envelope.id)
    _check_access(tx, handler, call, action)
    outcome = handler.run(tx, call, request)
    if key:
        receipts.record(tx, key, outcome)
    return outcome


def _idempotency_key(call: Call, action: Action[Any]) -> receipts.Key | None:
    fields = vars(action)
    if (key := fields.get("client_request_id", fields.get("client_message_id"))) is None:
        return None
    digest = sha256(cbor.encode(call.envelope.action)).digest()
    return receipts.Key(call.account, type(action).__name__, key, digest)
