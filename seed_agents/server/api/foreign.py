"""Refuses the `Host` and `Origin` headers by which a web page could drive a server on loopback."""

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from seed_agents.server.settings import ServerSettings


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
