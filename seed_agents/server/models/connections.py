"""Pooled HTTP connections to providers. Listing models and chatting both go through `client_for`."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from contextvars import ContextVar
from typing import Any

import httpx2

from seed_agents.net import GuardedTransport, Policy
from seed_agents.server.models.bursts import Bursts
from seed_agents.server.models.diagnosis import not_a_model_api, without_key
from seed_agents.server.models.endpoint import Endpoint
from seed_agents.server.models.failure import ModelFailure
from seed_agents.server.models.whole_reads import join_chunks

PLACEHOLDER_KEY = "set-by-the-http-client"
"""What SDKs are given, so that they neither hold the real key nor go looking for one."""

_CONNECT_SECONDS = 15
_MAX_STREAM_BYTES = 128 << 20
_MAX_DOCUMENT_BYTES = 16 << 20
# Every streaming reply holds a connection, so the run queue is what limits them.
_LIMITS = httpx2.Limits(max_connections=None, max_keepalive_connections=64, keepalive_expiry=60)
# SDKs add headers from the operator's environment, which must not reach an account's provider.
_SDK_HEADERS = {"host", "accept", "content-type", "content-length", "user-agent", "anthropic-beta"}

_to_close: ContextVar[AsyncExitStack] = ContextVar("streams to close")
_pools: dict[tuple[asyncio.AbstractEventLoop, Policy], httpx2.AsyncBaseTransport] = {}


def client_for(endpoint: Endpoint) -> httpx2.AsyncClient:
    """A client that signs in to `endpoint`. It owns no connections, so it need not be closed."""
    return httpx2.AsyncClient(transport=_ProviderTransport(endpoint), timeout=None)


@asynccontextmanager
async def closing_streams() -> AsyncIterator[None]:
    """Around a request for a reply. Google's SDK leaves a canceled stream open until it is collected."""
    async with AsyncExitStack() as streams:
        streams.callback(_to_close.reset, _to_close.set(streams))
        yield


async def close_connections() -> None:
    for key in [key for key in _pools if key[0] is asyncio.get_running_loop()]:
        await _pools.pop(key).aclose()


def _pool(policy: Policy) -> httpx2.AsyncBaseTransport:
    key = asyncio.get_running_loop(), policy
    if key not in _pools:
        _pools[key] = GuardedTransport(policy, _LIMITS)
    return _pools[key]


class _ProviderTransport(httpx2.AsyncBaseTransport):
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        endpoint = self._endpoint
        if subscription := endpoint.subscription:
            token = await subscription.access_token()
            response = await self._send(request, {"authorization": f"Bearer {token}"})
            if response.status_code == 401:
                await response.aclose()
                token = await subscription.access_token(rejected=token)
                response = await self._send(request, {"authorization": f"Bearer {token}"})
        else:
            response = await self._send(request, endpoint.headers)
        if failure := self._objection(response):
            await response.aclose()
            raise failure
        streamed = request.method == "POST" and response.is_success
        if streamed:
            join_chunks(response.stream)
        limit = _MAX_STREAM_BYTES if streamed else _MAX_DOCUMENT_BYTES
        response.stream = _Limited(response.stream, limit, endpoint)
        if streamed:
            response.stream = Bursts(response.stream, response.extensions["network_stream"])
            _to_close.get().push_async_callback(response.stream.aclose)
        return response

    async def _send(self, request: httpx2.Request, credentials: dict[str, str]) -> httpx2.Response:
        endpoint = self._endpoint
        headers = {name: value for name, value in request.headers.items() if name in _SDK_HEADERS}
        signed = httpx2.Request(
            request.method,
            request.url,
            headers=headers | credentials | {"accept-encoding": "identity"},
            stream=request.stream,
            extensions={
                "timeout": httpx2.Timeout(endpoint.silence_seconds, connect=_CONNECT_SECONDS).as_dict()
            },
        )
        return await _pool(endpoint.policy).handle_async_request(signed)

    def _objection(self, response: httpx2.Response) -> ModelFailure | None:
        endpoint, headers = self._endpoint, response.headers
        if response.is_redirect:
            # Following it would hand the key to an address that nobody chose.
            target = without_key(endpoint, headers.get("location", "").partition("?")[0])[:200]
            return not_a_model_api(endpoint, f"a redirect to {target}")
        if response.is_success and "html" in headers.get("content-type", ""):
            return not_a_model_api(endpoint, "a web page")
        if headers.get("content-encoding", "identity") != "identity":
            # Inflating it would get round the size limit.
            return not_a_model_api(endpoint, "compression that was not asked for")
        return None


class _Limited(httpx2.AsyncByteStream):
    def __init__(self, stream: Any, limit: int, endpoint: Endpoint) -> None:
        self._stream, self._limit, self._endpoint = stream, limit, endpoint

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            if (size := size + len(chunk)) > self._limit:
                raise not_a_model_api(self._endpoint, f"more than {self._limit >> 20} MB")
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()
