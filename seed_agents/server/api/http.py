"""`POST /api/message`: a signed action in, its reply or a refusal out."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import ExitStack

from sqlalchemy.exc import OperationalError
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from seed_agents.protocol import cbor
from seed_agents.protocol.envelope import PROTOCOL, Envelope
from seed_agents.protocol.errors import Malformed, Refusal, TooSoon, Unreachable
from seed_agents.protocol.health import (
    PROTOCOL_HEADER,
)
from seed_agents.room import SMALL_BYTES, Paced
from seed_agents.server.api.call import Call
from seed_agents.server.api.dispatch import BY_NAME, dispatch
from seed_agents.server.api.uploads import MAX_CHUNK_BYTES
from seed_agents.server.folders import DISK_FULL, is_disk_full
from seed_agents.server.metrics import REQUEST_SECONDS
from seed_agents.server.server import Server
from seed_agents.server.store.rows import present

logger = logging.getLogger(__name__)

CBOR = "application/cbor"
MAX_BODY_BYTES = MAX_CHUNK_BYTES + 1024 * 1024
BODY_SECONDS = 120
BYTES_PER_VALUE = 100
"""About what a decoded value takes in memory."""
USUAL_RETRY_SECONDS = 5


def cors_headers(method: str) -> dict[str, str]:
    # Any origin may call: a request's authority is its signature, never a cookie.
    return {
        "Access-Control-Allow-Origin": "*",
        "Access-Control-Allow-Headers": "Content-Type, Accept",
        "Access-Control-Allow-Methods": f"{method}, OPTIONS",
        "Access-Control-Expose-Headers": PROTOCOL_HEADER,
        PROTOCOL_HEADER: str(PROTOCOL),
    }


_ACTION_HEADERS = cors_headers("POST")


async def message(request: Request) -> Response:
    if request.method == "OPTIONS":
        return Response(status_code=204, headers=_ACTION_HEADERS)
    server: Server = request.state.server
    with ExitStack() as room:
        body, status, headers = await _answer(server, request, room.enter_context(server.reply_room.place()))
        if len(body) <= SMALL_BYTES:
            return Response(body, status, headers, CBOR)
        response = Paced(body, status, headers, CBOR)
        response.room = room.pop_all()
        return response


async def _answer(
    server: Server, request: Request, claim_reply: Callable[[int], None]
) -> tuple[bytes, int, dict[str, str]]:
    began, envelope, headers = time.monotonic(), None, _ACTION_HEADERS
    try:
        with server.request_room.place() as claim:
            envelope = await server.signers.authenticate(
                await read_body(request, CBOR, MAX_BODY_BYTES, claim)
            )
            claim(envelope.values * BYTES_PER_VALUE)
            body, status = cbor.encode(await dispatch(Call(server, envelope, claim_reply))), 200
    except Exception as error:
        refusal = as_refusal(error)
        body = cbor.encode(present(_="Error", message=refusal.message, code=refusal.code))
        if (status := refusal.status) == 429:
            seconds = refusal.seconds if isinstance(refusal, TooSoon) else USUAL_RETRY_SECONDS
            headers = headers | {"Retry-After": str(seconds)}
        # Its traceback holds the body and this frame, which would keep both until a collection.
        error.__traceback__ = None
    _record(envelope, status, time.monotonic() - began)
    return body, status, headers


def _record(envelope: Envelope | None, status: int, seconds: float) -> None:
    # Only known names, so that a caller cannot make up labels or write to the log.
    action = envelope.action["_"] if envelope and envelope.action["_"] in BY_NAME else "unknown"
    REQUEST_SECONDS.labels(action, status).observe(seconds)
    facts = {"action": action, "status": status, "account": envelope and envelope.account_id}
    logger.info("%s answered %s", action, status, extra=facts | {"ms": round(seconds * 1000, 1)})


def as_refusal(error: Exception) -> Refusal:
    match error:
        case Refusal():
            return error
        case Malformed():
            return Refusal(str(error))
        case Unreachable():
            return Refusal(str(error), 502)
        case OperationalError():
            logger.warning("The database refused a request: %s", error.orig)
            return Refusal("The server's database is unavailable or full. Try again shortly.", 503)
        case OSError() if is_disk_full(error):
            logger.warning("The data folder refused a request: %s", error.strerror)
            return Refusal(DISK_FULL, 503)
        case ClientDisconnect():
            return Refusal("The request ended before its body did.")
        case _:
            logger.error("A request failed.", exc_info=error)
            return Refusal("The server hit an unexpected error. Its log has the details.", 500)


async def read_body(
    request: Request, media_type: str, largest: int, claim: Callable[[int], object] = int
) -> bytes:
    """`claim` is told the size of each piece before it is kept, and may refuse."""
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != media_type:
        raise Refusal(f"The Content-Type must be {media_type}.", 415)
    _check_length(int(request.headers.get("content-length", 0)), largest)
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in request.stream():
                _check_length(len(body) + len(chunk), largest)
                claim(len(chunk))
                body += chunk
    except TimeoutError:
        raise Refusal(f"The request took more than {BODY_SECONDS} seconds to arrive.", 408) from None
    return bytes(body)


def _check_length(length: int, largest: int) -> None:
    if length > largest:
        size = f"{largest >> 20} MiB" if largest >> 20 else f"{largest >> 10} KiB"
        raise Refusal(f"The request is larger than {size}.", 413)
