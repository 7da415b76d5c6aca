"""The open MCP sessions. Each chat has its own, so that what a server remembers stays in that chat."""

from __future__ import annotations

import asyncio
import contextvars
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

from sqlalchemy import Row

from seed_agents.protocol.model import JsonMap
from seed_agents.server.mcp.target import CannotConnect, McpFailure, SessionExpired, Target, target_of
from seed_agents.server.store import mcp_servers

if TYPE_CHECKING:
    from seed_agents.server.mcp.connection import Connection
    from seed_agents.server.server import Server

MCP_SERVER_GONE = "mcp-server-gone"
IDLE_SECONDS = 600
MOST_IDLE = 64
PAUSE_BETWEEN_LISTINGS = 1


@dataclass(eq=False)
class _Session:
    connection: Connection
    calls: int = 0
    expiry: asyncio.TimerHandle | None = None


@dataclass(frozen=True)
class Answer:
    result: JsonMap
    target: Target
    in_new_session: bool
    """The server had ended the chat's earlier session, and so forgotten what was done in it."""


class Pool:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._sessions: dict[tuple[str, Target, str], _Session] = {}
        """By server id, target and chat, least recently used first."""
        self._held: dict[asyncio.Task[None], Connection] = {}
        server.hub.listeners[MCP_SERVER_GONE].add(self._forget)

    async def discover(self, record: Row) -> Row | None:
        """Lists the tools, and stores them or the failure. None if the server has been removed meanwhile."""
        try:
            target, connect = await self._prepare(record)
        except CannotConnect as failure:
            return await self._server.db.write(mcp_servers.note_failure, record, str(failure))
        connection = self._hold(connect(target, self._server.endpoints.policy))
        try:
            return await self._list(record, connection)
        finally:
            connection.close()

    async def call(
        self, record: Row, chat: str, name: str, arguments: JsonMap, on_progress: Callable[[str], object]
    ) -> Answer:
        """Raises `McpFailure`. A call is sent twice only if the server turned the first away unread."""
        try:
            target, connect = await self._prepare(record)
            with suppress(SessionExpired), self._using(record, target, chat, connect) as connection:
                return Answer(await connection.call(name, arguments, on_progress), target, False)
            with self._using(record, target, chat, connect) as connection:
                return Answer(await connection.call(name, arguments, on_progress), target, True)
        except CannotConnect as failure:
            await self._server.db.write(mcp_servers.note_failure, record, str(failure))
            raise

    def _forget(self, server_id: str) -> None:
        for (held_for, *_), session in self._sessions.items():
            if held_for == server_id:
                session.connection.close()

    async def aclose(self) -> None:
        for connection in self._held.values():
            connection.close()
        await asyncio.gather(*self._held)

    async def _prepare(self, record: Row) -> tuple[Target, type[Connection]]:
        module = await asyncio.to_thread(import_module, "seed_agents.server.mcp.connection")
        return await self._server.db.read(target_of, self._server.vault, record), module.Connection

    def _hold(self, connection: Connection, record: Row | None = None) -> Connection:
        """With `record`, its tools are kept current for as long as the connection lasts."""

        async def hold() -> None:
            following = record and asyncio.create_task(self._follow(record, connection))
            await connection.hold()
            if following:
                following.cancel()
            self._sessions = {key: it for key, it in self._sessions.items() if not it.connection.is_closed}

        # An empty context, or the engine would take it for part of the workflow that first called.
        task = asyncio.create_task(hold(), context=contextvars.Context())
        self._held[task] = connection
        task.add_done_callback(self._held.pop)
        return connection

    @contextmanager
    def _using(
        self, record: Row, target: Target, chat: str, connect: type[Connection]
    ) -> Iterator[Connection]:
        session = self._sessions.pop(key := (record.id, target, chat), None)
        if session is None or session.connection.is_closed:
            session = _Session(self._hold(connect(target, self._server.endpoints.policy), record))
        self._sessions[key] = session
        session.calls += 1
        if session.expiry:
            session.expiry.cancel()
        try:
            yield session.connection
        finally:
            session.calls -= 1
            if not session.calls:
                session.expiry = asyncio.get_running_loop().call_later(IDLE_SECONDS, session.connection.close)
            for oldest in [each for each in self._sessions.values() if not each.calls][:-MOST_IDLE]:
                oldest.connection.close()

    async def _follow(self, record: Row, connection: Connection) -> None:
        while True:
            connection.tools_changed.clear()
            with suppress(McpFailure):
                tools = await connection.list_tools()
                await self._server.db.write(mcp_servers.note_tools, record, tools, connection.transport)
            await asyncio.sleep(PAUSE_BETWEEN_LISTINGS)
            await connection.tools_changed.wait()

    async def _list(self, record: Row, connection: Connection) -> Row | None:
        try:
            tools = await connection.list_tools()
        except McpFailure as failure:
            return await self._server.db.write(mcp_servers.note_failure, record, str(failure))
        return await self._server.db.write(mcp_servers.note_tools, record, tools, connection.transport)
