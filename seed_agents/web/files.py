"""What the routes share that move files between a signed-in browser and an agents server.

An upload is a POST whose body is the file. What it is for goes in the query, where any name is safe.
"""

from collections.abc import Awaitable, Callable
from contextlib import ExitStack, suppress
from urllib.parse import quote

from pydantic import ValidationError
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route
from starlette.types import Send

from seed_agents.accounts import SignIn, SignIns
from seed_agents.client import AgentsClient, Refusal, SeedAgentsError, Unreachable
from seed_agents.client.upload import upload
from seed_agents.protocol.actions import (
    AttachmentTarget,
    CommittedReply,
    MemoryTarget,
)
from seed_agents.room import REPLY_BYTES, Paced, Room
from seed_agents.state import file_urls
from seed_agents.state.connections import client_for, find_server_in_any_tab
from seed_agents.state.handlers import explain
from seed_agents.state.identity import SignedOut

UNKNOWN_TYPE = "application/octet-stream"
_MEDIA_TYPES = frozenset(
    [f"audio/{name}" for name in ("aac", "flac", "mp4", "mpeg", "ogg", "opus", "wav", "webm", "x-wav")]
    + [f"video/{name}" for name in ("mp4", "ogg", "quicktime", "webm")]
)
_downloads = Room(REPLY_BYTES)

_Endpoint = Callable[[Request, AgentsClient], Awaitable[Response]]


class Stream(StreamingResponse):
    async def stream_response(self, send: Send) -> None:
        # An unfinished response closes the connection, which is how a browser learns that a download failed.
        with suppress(SeedAgentsError):
            await super().stream_response(send)


def signed_route(sign_ins: SignIns, method: str, path: str, endpoint: _Endpoint) -> Route:
    """`endpoint` gets the browser's client for the query's `server`."""

    async def answer(request: Request, sign_in: SignIn) -> Response:
        return await endpoint(request, await client_named_by(request, sign_in))

    return account_route(sign_ins, method, path, answer)


async def client_named_by(request: Request, sign_in: SignIn) -> AgentsClient:
    url = request.query_params.get("server", "")
    return client_for(sign_in, await find_server_in_any_tab(sign_in, url))


def account_route(
    sign_ins: SignIns, method: str, path: str, endpoint: Callable[[Request, SignIn], Awaitable[Response]]
) -> Route:
    """For a browser that is signed in. What `endpoint` raises is answered in words."""

    async def answer(request: Request) -> Response:
        try:
            if not (sign_in := await sign_ins.find(request.headers)):
                raise SignedOut
            return await endpoint(request, sign_in)
        except (SeedAgentsError, ValidationError, ClientDisconnect) as problem:
            return PlainTextResponse(explain(problem), _status_of(problem), {"cache-control": "no-store"})

    return Route(path, answer, methods=[method])


async def upload_body(
    request: Request, client: AgentsClient, target: MemoryTarget | AttachmentTarget
) -> CommittedReply:
    return await upload(client, target, stated_length(request), request.stream())


def stated_length(request: Request) -> int:
    size = request.headers.get("content-length", "")
    if not size.isdecimal():
        raise Refusal("An upload must state its length.", 411)
    return int(size)


def download(name: str, mime_type: str | None, content: bytes, caching: str = "no-store") -> Response:
    """A file that is whole in memory, where it counts until the browser has taken it."""
    response = Paced(content, headers=download_headers(name, mime_type, caching))
    with ExitStack() as room:
        room.enter_context(_downloads.place())(len(content))
        response.room = room.pop_all()
    return response


def download_headers(name: str, mime_type: str | None, caching: str = "no-store") -> dict[str, str]:
    """Whoever stored the file chose its type, so only types that cannot hold a script are passed on."""
    shown = mime_type if mime_type in file_urls.RASTER_TYPES | _MEDIA_TYPES else None
    disposition = "inline" if shown else "attachment"
    return {
        "content-type": shown or UNKNOWN_TYPE,
        "content-disposition": f"{disposition}; filename*=UTF-8''{quote(name, safe='')}",
        "content-security-policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'",
        "cross-origin-resource-policy": "same-origin",
        "cache-control": caching,
        "vary": "cookie",
    }


def parameter(request: Request, name: str) -> str:
    if value := request.query_params.get(name):
        return value
    raise Refusal(f"This address lacks its {name}.")


def _status_of(problem: Exception) -> int:
    if isinstance(problem, Refusal):
        return problem.status
    return 502 if isinstance(problem, Unreachable) else 400
