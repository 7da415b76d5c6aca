"""The HTTP routes."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import metadata

from sqlalchemy.exc import OperationalError
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from seed_agents.protocol import cbor
from seed_agents.protocol.channels import CHANNELS
from seed_agents.protocol.commands import COMMANDS_EXTENSION
from seed_agents.protocol.envelope import PROTOCOL, Envelope
from seed_agents.protocol.errors import Malformed, Refusal, TooSoon, Unreachable
from seed_agents.protocol.health import (
    APPROVALS,
    PRIVATE_VISITOR_CHATS,
    PROTOCOL_HEADER,
    REVOKE_SIGNER,
    STRANGER_LIMITS,
    TEAMS,
    VISITOR_POLICY,
    Health,
    WebTools,
)
from seed_agents.server.api.dispatch import BY_NAME, dispatch
from seed_agents.server.api.uploads import MAX_CHUNK_BYTES
from seed_agents.server.folders import DISK_FULL, is_disk_full
from seed_agents.server.metrics import REQUEST_SECONDS
from seed_agents.server.server import Server
from seed_agents.server.settings import ServerSettings
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import present

logger = logging.getLogger(__name__)

CBOR = "application/cbor"
MAX_BODY_BYTES = MAX_CHUNK_BYTES + 1024 * 1024
BODY_SECONDS = 120
BYTES_PER_VALUE = 100
"""About what a decoded value takes in memory."""
USUAL_RETRY_SECONDS = 5
MIN_CLIENT_PROTOCOL = 1
VERSION = metadata.version("seed-agents")
EXTENSIONS = [
    "reply-so-far",
    "reasoning",
    "interrupted-replies",
    "latest-run",
    "waiting-on-person",
    "memory-ranges",
    "memory-versions",
    "memory-paths",
    "without-prompts",
    TEAMS,
    CHANNELS,
    PRIVATE_VISITOR_CHATS,
    STRANGER_LIMITS,
    APPROVALS,
    COMMANDS_EXTENSION,
    REVOKE_SIGNER,
    VISITOR_POLICY,
]


def _headers(method: str) -> dict[str, str]:
    # Any origin may call: a request's authority is its signature, never a cookie.
    return {
        "Access-Control-Allow-Origin": "*",
        "Access-Control-Allow-Headers": "Content-Type, Accept",
        "Access-Control-Allow-Methods": f"{method}, OPTIONS",
        "Access-Control-Expose-Headers": PROTOCOL_HEADER,
        PROTOCOL_HEADER: str(PROTOCOL),
    }


_ACTION_HEADERS = _headers("POST")
_OTHER_HEADERS = _headers("GET, POST")


async def message(request: Request) -> Response:
    if request.method == "OPTIONS":
        return Response(status_code=204, headers=_ACTION_HEADERS)
    server: Server = request.state.server
    began, envelope, headers = time.monotonic(), None, _ACTION_HEADERS
    try:
        with server.request_room.place() as claim:
            envelope = await server.signers.authenticate(
                await read_body(request, CBOR, MAX_BODY_BYTES, claim)
            )
            claim(envelope.values * BYTES_PER_VALUE)
            body, status = cbor.encode(await dispatch(server, envelope)), 200
    except Exception as error:
        refusal = as_refusal(error)
        body = cbor.encode(present(_="Error", message=refusal.message, code=refusal.code))
        if (status := refusal.status) == 429:
            seconds = refusal.seconds if isinstance(refusal, TooSoon) else USUAL_RETRY_SECONDS
            headers = headers | {"Retry-After": str(seconds)}
        # Its traceback holds the body and this frame, which would keep both until a collection.
        error.__traceback__ = None
    _record(envelope, status, time.monotonic() - began)
    return Response(body, status, headers, CBOR)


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


async def health(request: Request) -> Response:
    abilities = await request.state.server.sandbox.abilities()
    report = Health(
        status="ok",
        uptime=time.monotonic() - request.state.server.started_at,
        version=VERSION,
        protocol=PROTOCOL,
        min_client_protocol=MIN_CLIENT_PROTOCOL,
        hm_server_url=request.state.server.site.url,
        ipfs_server_url=request.state.server.site.ipfs_url,
        web_tools=WebTools(search=request.state.server.settings.web_search, read_browser=False),
        subscription_auth=request.state.server.settings.offers_chatgpt,
        code_exec=bool(abilities.runtimes),
        code_exec_runtimes=list(abilities.runtimes),
        code_exec_reason=abilities.reason,
        code_exec_reason_code=abilities.reason_code,
        extensions=EXTENSIONS,
    )
    return JSONResponse(report.to_wire(), headers=_OTHER_HEADERS)


async def ready(request: Request) -> Response:
    """For a load balancer: whether this worker can reach its database, and hears the others."""
    server: Server = request.state.server
    with suppress(OperationalError):
        if server.membership.connected and await server.db.read(Transaction.living_workers):
            return PlainTextResponse("ready")
    return PlainTextResponse("The database is out of reach.", 503)


async def version(_request: Request) -> Response:
    # A wheel knows its version but not the commit it was built from.
    build = {"version": VERSION, "commit": "", "branch": "", "date": ""}
    protocols = {"protocol": PROTOCOL, "minClientProtocol": MIN_CLIENT_PROTOCOL}
    return JSONResponse(build | protocols, headers=_OTHER_HEADERS)


def only_at_own_names(app: ASGIApp, settings: ServerSettings) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or not (reason := _foreign(Headers(scope=scope), settings)):
            return await app(scope, receive, send)
        refuse = PlainTextResponse(reason, 403) if scope["type"] == "http" else WebSocketClose()
        return await refuse(scope, receive, send)

    return guarded


def _foreign(headers: Headers, settings: ServerSettings) -> str | None:
    if not settings.answers_to(headers.get("host", "")):
        return "This server does not answer at that name. To serve it, start with --host or --public-url."
    if "origin" in headers and not settings.serves_pages_of(headers["origin"]):
        return "Other sites' pages may not call this server. List one in SEED_AGENTS_ALLOWED_ORIGINS."
    return None
