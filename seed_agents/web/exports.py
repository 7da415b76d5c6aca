"""Chats and agents as downloads, and an agent's file as an upload.

The browser keeps that file and sends it twice, to be described and to be imported, so nothing waits here.
"""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import AsyncExitStack, asynccontextmanager
from weakref import WeakValueDictionary

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from seed_agents.accounts import SignIn, SignIns
from seed_agents.client import AgentsClient, Refusal
from seed_agents.client.agent_file import MAX_FILE_BYTES, TOO_LARGE, AgentFile, read_agent_file
from seed_agents.client.export import export_session
from seed_agents.client.transfer import export_agent, import_agent
from seed_agents.state import file_urls, routes
from seed_agents.state.agent.importing import described
from seed_agents.state.definitions import agent_name
from seed_agents.web.files import (
    Stream,
    account_route,
    download,
    download_headers,
    parameter,
    signed_route,
    stated_length,
)

_FILES_AT_ONCE = 3
"""Each is whole in memory."""
_UPLOAD_SECONDS = 300
WAIT_SECONDS = 10


class _Room:
    """An account gets one place, so that its slow uploads cannot keep everyone else waiting."""

    def __init__(self) -> None:
        self._places = asyncio.Semaphore(_FILES_AT_ONCE)
        self._turns = WeakValueDictionary[str, asyncio.Lock]()

    @asynccontextmanager
    async def place_for(self, account: str) -> AsyncGenerator[None]:
        async with AsyncExitStack() as held:
            try:
                async with asyncio.timeout(WAIT_SECONDS):
                    await held.enter_async_context(self._turns.setdefault(account, asyncio.Lock()))
                    await held.enter_async_context(self._places)
            except TimeoutError:
                raise Refusal("Other agents are being exported or imported. Try again soon.", 429) from None
            yield


def export_routes(sign_ins: SignIns) -> list[Route]:
    room = _Room()

    async def download_agent(request: Request, client: AgentsClient) -> Response:
        with_memory = request.query_params.get("memory") == "yes"
        async with room.place_for(client.account_id):
            exported = await export_agent(client, parameter(request, "agent"), with_memory=with_memory)
        return download(exported.file_name, None, exported.content)

    async def describe(request: Request, sign_in: SignIn) -> Response:
        async with room.place_for(sign_in.account_id):
            return JSONResponse(await asyncio.to_thread(described, await _file_in(request)))

    async def upload_agent(request: Request, client: AgentsClient) -> Response:
        chosen = {
            "name": agent_name(parameter(request, "name")),
            "model_provider": parameter(request, "provider"),
            "model": parameter(request, "model").strip(),
            "reasoning_level": request.query_params.get("reasoning_level") or None,
        }
        skip_refused = request.query_params.get("skip_refused") == "yes"
        async with room.place_for(client.account_id):
            file = await _file_in(request)
            imported = await import_agent(client, file, skip_refused=skip_refused, **chosen)
        href = routes.agent_url(client.address.url, imported.agent_id)
        return JSONResponse({"href": href, "refused": imported.refused})

    return [
        signed_route(sign_ins, "GET", file_urls.CHAT, _download_chat),
        signed_route(sign_ins, "GET", file_urls.AGENT, download_agent),
        signed_route(sign_ins, "POST", file_urls.AGENT, upload_agent),
        account_route(sign_ins, "POST", file_urls.AGENT_PREVIEW, describe),
    ]


async def _download_chat(request: Request, client: AgentsClient) -> Response:
    form = "json" if request.query_params.get("format") == "json" else "markdown"
    export = await export_session(client, parameter(request, "session"), form)
    return Stream(export.pieces, headers=download_headers(export.file_name, None))


async def _file_in(request: Request) -> AgentFile:
    if stated_length(request) > MAX_FILE_BYTES:
        raise Refusal(TOO_LARGE, 413)
    try:
        data = await asyncio.wait_for(request.body(), _UPLOAD_SECONDS)
    except TimeoutError:
        raise Refusal("The file took too long to arrive.", 408) from None
    return await asyncio.to_thread(read_agent_file, data)
