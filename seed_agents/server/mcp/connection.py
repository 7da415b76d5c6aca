"""One MCP session, through the official SDK. Loading that takes a second, so import this in a thread."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from importlib.metadata import version
from typing import Any

import anyio
import httpx2
from mcp import Client, types
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import MCPError, SessionNotFoundError

from seed_agents.net import Policy
from seed_agents.protocol import cbor
from seed_agents.protocol.model import JsonMap
from seed_agents.server.mcp.diagnosis import explain
from seed_agents.server.mcp.listing import mended
from seed_agents.server.mcp.target import CannotConnect, McpFailure, SessionExpired, Target
from seed_agents.server.mcp.traffic import LARGEST_REPLY, Traffic

CONNECT_SECONDS = 20
LIST_SECONDS = 20
SILENT_SECONDS = 120
LONGEST_CALL_SECONDS = 600
MOST_TOOLS = 1000
MOST_PAGES = 200
LARGEST_LIST = 4 * 1024 * 1024
PAUSE_BEFORE_LISTENING_AGAIN = 5

_IDENTITY = types.Implementation(name="seed-agents", version=version("seed-agents"))
_MAY_HAVE_RUN = "The call may have taken effect, and was not sent again."

# It logs each remote fault with a traceback and the URL, which may hold a key. Callers get them all anyway.
for _logger in ("mcp", "client"):
    logging.getLogger(_logger).setLevel(logging.CRITICAL)


class Connection:
    """`hold` runs in a task of its own, as the SDK must be entered and left by the same one."""

    def __init__(self, target: Target, policy: Policy) -> None:
        self.transport = target.transport or "http"
        self.tools_changed = asyncio.Event()
        self.is_closed = False
        self._target, self._policy = target, policy
        self._traffic: Traffic | None = None
        self._client: Client | None = None
        self._settled = asyncio.Event()
        self._failure = "The connection was closed."
        self._scope = anyio.CancelScope(deadline=anyio.current_time() + CONNECT_SECONDS)

    async def hold(self) -> None:
        try:
            with self._scope:
                async with AsyncExitStack() as stack:
                    self._client = await self._connect(stack)
                    self._scope.deadline = float("inf")
                    self._settled.set()
                    await self._listen(self._client)
            if not self.is_closed:
                self._failure = f"It did not answer within {CONNECT_SECONDS} seconds."
        except Exception as error:
            self._failure = self._explain(error)
        finally:
            self.is_closed = True
            self._settled.set()

    def close(self) -> None:
        if not self.is_closed and self._refusal is not None:
            self._failure = self._explain(Exception())
        self.is_closed = True
        self._scope.cancel()

    async def list_tools(self) -> list[JsonMap]:
        client, tools, cursor, size = await self._ready(), {}, None, 0
        if client.server_capabilities.tools is None:
            return []
        async with self._asking(LIST_SECONDS):
            for _ in range(MOST_PAGES):
                page = await client.list_tools(cursor=cursor)
                for tool in page.tools:
                    tools[tool.name] = tool.model_dump(by_alias=True, exclude_none=True)
                    size += len(cbor.encode(tools[tool.name]))
                if len(tools) > MOST_TOOLS or size > LARGEST_LIST:
                    raise McpFailure(
                        f"It has over {MOST_TOOLS:,} tools, or {LARGEST_LIST >> 20} MiB of them."
                    )
                if not (cursor := page.next_cursor):
                    return list(tools.values())
            raise McpFailure(f"Its list of tools does not end after {MOST_PAGES} pages.")

    async def call(self, name: str, arguments: JsonMap, on_progress: Callable[[str], object]) -> JsonMap:
        """The result as the wire has it. Cancelling this tells the server to stop."""
        client, clock = await self._ready(), asyncio.get_running_loop().time
        latest = clock() + LONGEST_CALL_SECONDS

        async def progressed(progress: float, total: float | None, message: str | None) -> None:
            deadline.reschedule(min(clock() + SILENT_SECONDS, latest))
            share = f"{progress / total:.0%}" if total else ""
            on_progress(" · ".join(filter(None, (share, message))) or f"{progress:g}")

        async with self._asking(SILENT_SECONDS, _MAY_HAVE_RUN) as deadline:
            result = await client.call_tool(name, arguments, progress_callback=progressed)
        return result.model_dump(by_alias=True, exclude_none=True)

    async def _ready(self) -> Client:
        await self._settled.wait()
        if self._client is None or self.is_closed:
            raise CannotConnect(self._failure)
        return self._client

    @asynccontextmanager
    async def _asking(self, seconds: float, caution: str = "") -> AsyncIterator[asyncio.Timeout]:
        try:
            async with asyncio.timeout(seconds) as deadline:
                yield deadline
        except TimeoutError:
            raise McpFailure(f"It did not answer in time. {caution}".strip()) from None
        except Exception as error:
            status = self._refusal.status_code if self._refusal is not None else None
            is_answer = type(error) is MCPError and (status or 0) < 500
            # Many servers answer 400, not 404, once they have forgotten a session.
            is_forgotten = is_answer and status == 400 and "session" in str(error).lower()
            if is_forgotten or isinstance(error, SessionNotFoundError):
                self.close()
                raise SessionExpired("It ended the session.") from None
            if status == 400 and self._client and self._client.session.initialize_result:
                self.close()
            raise McpFailure(f"{self._explain(error)} {'' if is_answer else caution}".strip()) from None

    @property
    def _refusal(self) -> httpx2.Response | None:
        return self._traffic.refusal if self._traffic else None

    def _explain(self, error: Exception) -> str:
        return self._target.scrubbed(explain(error, self._refusal))

    async def _connect(self, stack: AsyncExitStack) -> Client:
        try:
            return await stack.enter_async_context(self._session())
        except Exception:
            # The specification's test for a server that has only the older transport.
            refusal = self._refusal
            if self._target.transport or not refusal or refusal.status_code not in (400, 404, 405):
                raise
        self.transport = "sse"
        return await stack.enter_async_context(self._session())

    @asynccontextmanager
    async def _session(self) -> AsyncIterator[Client]:
        target, is_sse = self._target, self.transport == "sse"
        self._traffic = Traffic(self._policy, self.close) if is_sse else Traffic(self._policy)
        http = self._traffic.client(target)
        async with AsyncExitStack() as stack:
            if is_sse:
                streams = sse_client(
                    target.url, httpx_client_factory=lambda *_, **__: http, max_sse_event_size=LARGEST_REPLY
                )
            else:
                streams = streamable_http_client(
                    target.url,
                    http_client=await stack.enter_async_context(http),
                    max_sse_event_size=LARGEST_REPLY,
                    keep_open_on_network_error=True,
                )
            client = Client(
                streams,
                mode="legacy" if is_sse else "auto",
                client_info=_IDENTITY,
                message_handler=self._heard,
                middleware=[_mend_tools],
                cache=None,
                # It would run the server's patterns on the event loop. `results` checks them in a thread.
                validate_tool_results=False,
            )
            yield await stack.enter_async_context(client)

    async def _heard(self, message: object) -> None:
        if isinstance(message, types.ToolListChangedNotification):
            self.tools_changed.set()

    async def _listen(self, client: Client) -> None:
        """Servers from before 2026 announce changes unasked."""
        tools = client.server_capabilities.tools
        while client.session.discover_result and tools and tools.list_changed:
            # Calls report a server that is down. This only has to outlast it.
            with suppress(Exception):
                async with client.listen(tools_list_changed=True) as changes:
                    self.tools_changed.set()
                    async for _ in changes:
                        self.tools_changed.set()
            await asyncio.sleep(PAUSE_BEFORE_LISTENING_AGAIN)
        await anyio.sleep_forever()


async def _mend_tools(message: Any, send: Callable[[Any], Awaitable[JsonMap]]) -> JsonMap:
    result = await send(message)
    if message.method != "tools/list" or not isinstance(tools := result.get("tools"), list):
        return result
    named = [tool for tool in tools if isinstance(tool, dict) and isinstance(tool.get("name"), str)]
    # One more than the limit is enough to be refused for it.
    return result | {"tools": await asyncio.to_thread(lambda: list(map(mended, named[: MOST_TOOLS + 1])))}
