"""Real MCP servers, built with the official SDK, on one loopback port.

`mcp_host.add(era)` gives a new server. Its era is `modern` (2026, no sessions), `sessions` (streamable HTTP
from before that) or `sse` (the transport before that).
"""

import itertools
import json
import socket
import threading
from contextlib import ExitStack

import anyio
import uvicorn
from anyio.from_thread import start_blocking_portal
from mcp import types
from mcp.server import NotificationOptions, Server
from mcp.server.sse import SseServerTransport
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged
from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response

from seed_agents.protocol import actions as a
from seed_agents.protocol.records import McpConfig

ERAS = ("modern", "sessions", "sse")
PAGE = 2
FIND = {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]}


def says(text, **fields):
    return {"content": [{"type": "text", "text": text}], **fields}


class RemoteServer:
    def __init__(self, url, era, portal):
        self.url, self.era, self._portal = url, era, portal
        self.tools, self.calls, self.requests = {}, [], []
        """`calls` has each call's name and arguments, and `requests` each request's method and headers."""
        self.required_header = None
        self.instead = None
        """An ASGI app, such as a `Response`, that answers in the server's place."""
        self.unchecked_list = None
        """Tools to list as they are, which the SDK would refuse to send. For the era `sessions`."""
        self.started, self.cancelled = threading.Event(), threading.Event()
        self._answers, self._streams = {}, set()
        self._bus = InMemorySubscriptionBus()
        self._sse = SseServerTransport("/messages")
        self._server = _Announcing(
            "wiki",
            on_list_tools=self._list,
            on_call_tool=self._call,
            on_subscriptions_listen=ListenHandler(self._bus),
        )
        self._start()

    def offer(self, name, answer=None, schema=None, **fields):
        """`answer` is a result, or an async function from the request's context to one."""
        fields = {"description": f"Looks things up with {name}.", **fields}
        self.tools[name] = types.Tool(name=name, input_schema=schema or {"type": "object"}, **fields)
        self._answers[name] = says(f"This is {name}.") if answer is None else answer

    def saving(self, name="wiki", **config):
        return a.SetMcpServer(name=name, config=McpConfig(url=self.url, **config))

    async def never_answer(self, context):
        await context.session.report_progress(1, 4, "Indexing")
        self.started.set()
        try:
            await anyio.sleep_forever()
        finally:
            self.cancelled.set()

    async def announce_change(self, context):
        await self._bus.publish(ToolsListChanged())
        if self.era != "modern":
            await context.session.send_tool_list_changed()

    def restart(self):
        """Forgets its sessions and drops its streams."""
        self._life.cancel()
        for stream in list(self._streams):
            self._portal.call(stream.cancel)
        self._start()

    def _start(self):
        async def live(task_status):
            manager = StreamableHTTPSessionManager(self._server)
            async with manager.run():
                task_status.started(manager)
                await anyio.sleep_forever()

        self._life, self._manager = self._portal.start_task(live)

    async def _list(self, _context, params):
        start, tools = int(params.cursor or 0) if params else 0, list(self.tools.values())
        following = str(start + PAGE) if tools[start + PAGE :] else None
        return types.ListToolsResult(tools=tools[start : start + PAGE], next_cursor=following)

    async def _call(self, context, params):
        self.calls.append((params.name, params.arguments))
        answer = self._answers[params.name]
        return types.CallToolResult.model_validate(await answer(context) if callable(answer) else answer)

    async def __call__(self, scope, receive, send):
        headers = Headers(scope=scope)
        self.requests.append((scope["method"], headers))
        with anyio.CancelScope() as stream:
            self._streams.add(stream)
            await self._choose(scope, headers)(scope, receive, send)
        self._streams.discard(stream)

    def _choose(self, scope, headers):
        if self.instead:
            return self.instead
        if self.required_header and headers.get(self.required_header[0]) != self.required_header[1]:
            return JSONResponse({"error": "invalid_token"}, 401, {"WWW-Authenticate": "Bearer"})
        if self.era == "sse":
            if scope["path"].endswith("/messages"):
                return self._sse.handle_post_message
            return self._serve_sse if scope["method"] == "GET" else Response(status_code=405)
        if self.era == "sessions" and headers.get("mcp-method"):
            error = {"code": -32600, "message": "Bad Request: Missing session ID"}
            return JSONResponse({"jsonrpc": "2.0", "id": None, "error": error}, 400)
        return self._serve_unchecked if self.unchecked_list else self._manager.handle_request

    async def _serve_sse(self, scope, receive, send):
        async with self._sse.connect_sse(scope, receive, send) as streams:
            await self._server.run(*streams, self._server.create_initialization_options())

    async def _serve_unchecked(self, scope, receive, send):
        unread = [await receive()]
        while unread[-1].get("more_body"):
            unread.append(await receive())
        message = json.loads(b"".join(part.get("body", b"") for part in unread) or "{}")
        if message.get("method") == "tools/list":
            reply = {"jsonrpc": "2.0", "id": message["id"], "result": {"tools": self.unchecked_list}}
            return await JSONResponse(reply)(scope, receive, send)

        async def again():
            return unread.pop(0) if unread else await receive()

        return await self._manager.handle_request(scope, again, send)


class _Announcing(Server):
    def create_initialization_options(self, *_, **__):
        return super().create_initialization_options(NotificationOptions(tools_changed=True))


class McpHost:
    def __init__(self):
        self._servers, self._numbers, self._stack = {}, itertools.count(), ExitStack()
        listener = self._stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self._portal = self._stack.enter_context(start_blocking_portal())
        config = uvicorn.Config(self._route, interface="asgi3", lifespan="off", log_config=None)
        self._portal.start_task_soon(uvicorn.Server(config).serve, [listener])

    def add(self, era="modern"):
        number = str(next(self._numbers))
        self._servers[number] = RemoteServer(f"{self.url}/{number}/mcp", era, self._portal)
        return self._servers[number]

    def close(self):
        self._portal.call(self._portal.stop, True)
        self._stack.close()

    async def _route(self, scope, receive, send):
        number = scope["path"].split("/")[1]
        await self._servers[number](scope | {"root_path": f"/{number}"}, receive, send)
