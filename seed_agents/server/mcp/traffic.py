"""The HTTP beneath one connection. The SDK neither bounds replies nor says which status refused it."""

from collections.abc import AsyncIterator, Callable
from typing import Any

import httpx2

from seed_agents import net
from seed_agents.server.mcp.target import Target

LARGEST_REPLY = 16 * 1024 * 1024
# Servers commonly drop a quiet connection after 5 s, and a call that meets the drop cannot be sent again.
_LIMITS = httpx2.Limits(keepalive_expiry=2)


class Unacceptable(httpx2.ReadError):
    """Its message is a whole sentence."""


class Traffic(httpx2.AsyncBaseTransport):
    """`on_broken` is for the SSE transport, where the SDK would leave a call waiting on a dead session."""

    def __init__(self, policy: net.Policy, on_broken: Callable[[], None] = lambda: None) -> None:
        self.refusal: httpx2.Response | None = None
        """The answer to the latest message, unless that was a success."""
        self._guarded = net.GuardedTransport(policy, _LIMITS)
        self._on_broken = on_broken
        self._has_posted = False

    def client(self, target: Target) -> httpx2.AsyncClient:
        """The SDK follows redirects itself, and only within the origin, so the headers go nowhere else."""
        headers = [*target.headers, ("Accept-Encoding", "identity")]
        return httpx2.AsyncClient(transport=self, headers=headers, timeout=httpx2.Timeout(30, read=None))

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        is_message = request.method == "POST"
        self._has_posted |= is_message
        try:
            response = await self._guarded.handle_async_request(request)
        except httpx2.RequestError:
            if is_message:
                self._on_broken()
            raise
        if is_message or not self._has_posted:
            self.refusal = None if response.is_success else response
        if is_message and response.is_error:
            self._on_broken()
        is_stream = request.method == "GET" and response.is_success
        response.stream = _Body(response, self._on_broken if is_stream else None)
        return response

    async def aclose(self) -> None:
        await self._guarded.aclose()


class _Body(httpx2.AsyncByteStream):
    """A standing stream has `on_end`, and no bound but the SDK's own on each event."""

    def __init__(self, response: httpx2.Response, on_end: Callable[[], None] | None) -> None:
        self._chunks: Any = response.stream
        self._is_packed = response.headers.get("content-encoding", "identity").lower() != "identity"
        self._on_end = on_end

    async def __aiter__(self) -> AsyncIterator[bytes]:
        if self._is_packed:
            raise Unacceptable("It compressed its reply, although it was asked not to.")
        size = 0
        try:
            async for chunk in self._chunks:
                if not self._on_end and (size := size + len(chunk)) > LARGEST_REPLY:
                    raise Unacceptable(f"Its reply is larger than {LARGEST_REPLY // 2**20} MiB.")
                yield chunk
        finally:
            if self._on_end:
                self._on_end()

    async def aclose(self) -> None:
        await self._chunks.aclose()
