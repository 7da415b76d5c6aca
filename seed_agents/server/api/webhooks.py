"""`POST /agents/api/webhooks/<trigger>[/<secret>]`: an outside service fires a trigger."""

import codecs
import re
from hmac import compare_digest
from typing import Any
from uuid import uuid4

from pydantic_core import from_json
from sqlalchemy import Row
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from seed_agents.protocol import cbor
from seed_agents.protocol.errors import Refusal
from seed_agents.server.api.http import as_refusal, read_body
from seed_agents.server.server import Server
from seed_agents.server.store import firings, triggers
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.vault import Vault
from seed_agents.server.tools.validation import can_be_logged
from seed_agents.server.triggers import secrets
from seed_agents.server.triggers.firing import Occurrence, fire

MAX_BODY_BYTES = 64 * 1024
_KEY = re.compile(r"[A-Za-z0-9][A-Za-z0-9._:-]{0,127}")
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "60"}}


async def deliver(request: Request) -> Response:
    server: Server = request.state.server
    trigger_id, _, secret = request.path_params["address"].strip("/").partition("/")
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    caller = server.vault, trigger_id, secret or (token.strip() if scheme.lower() == "bearer" else "")
    try:
        # First, so that a stranger costs neither a body nor a turn at the one writer.
        await server.db.read(_authorized, *caller)
        occurrence = _occurrence(request.headers.get("idempotency-key"), await _payload(request))
        fired = await server.db.write(_fire, *caller, occurrence)
    except Exception as error:
        refusal = as_refusal(error)
        return JSONResponse({"error": refusal.message}, refusal.status, _HEADERS.get(refusal.status))
    return JSONResponse({"accepted": True, "duplicate": not fired}, 202)


def _authorized(tx: Transaction, vault: Vault, trigger_id: str, given: str) -> Row:
    trigger = triggers.find(tx, trigger_id) if _KEY.fullmatch(trigger_id) else None
    secret = secrets.of(vault, trigger) if trigger and trigger.enabled else None
    if not trigger or not secret or not compare_digest(secret.encode(), given.encode()):
        raise Refusal("The secret is wrong, or the trigger is turned off or gone.", 401)
    return trigger


async def _payload(request: Request) -> Any:
    if request.headers.get("content-encoding", "identity").strip().lower() != "identity":
        raise Refusal("The body must not be compressed.", 415)
    body = await read_body(request, "application/json", MAX_BODY_BYTES)
    try:
        payload = from_json(body.removeprefix(codecs.BOM_UTF8), allow_inf_nan=False)
    except ValueError as problem:
        raise Refusal(f"The body is not JSON: {problem}.") from None
    if not can_be_logged(payload):
        raise Refusal("The body is nested too deeply, or holds a number that is too large.")
    return payload


def _occurrence(key: str | None, payload: Any) -> Occurrence:
    if key is not None and not _KEY.fullmatch(key):
        raise Refusal("An Idempotency-Key is 1 to 128 letters, digits and ._:-, the first a letter or digit.")
    delivery = key or str(uuid4())
    event = {
        "type": "webhook",
        "feedEventId": f"webhook:{delivery}",
        "deliveryKey": delivery,
        "idempotencyKey": key,
        "payload": payload,
    }
    return Occurrence(event["feedEventId"], f"Webhook delivery {key or delivery[:8]}", event)


def _fire(tx: Transaction, vault: Vault, trigger_id: str, secret: str, occurrence: Occurrence) -> bool:
    if fire(tx, _authorized(tx, vault, trigger_id, secret), occurrence):
        return True
    earlier = firings.with_key(tx, trigger_id, occurrence.key)
    if earlier and cbor.encode(earlier.activity["payload"]) != cbor.encode(occurrence.event["payload"]):
        raise Refusal("That Idempotency-Key was already used for a different body.", 409)
    return False
