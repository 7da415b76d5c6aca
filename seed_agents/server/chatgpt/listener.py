"""Catches OpenAI's redirect, when the browser is on the server's own machine."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from html import escape

from seed_agents.protocol.errors import SeedAgentsError
from seed_agents.server.chatgpt.redirect import PATH

_READ_SECONDS = 10
_HEADERS = (
    "Content-Type: text/html; charset=utf-8\r\n"
    "Content-Security-Policy: default-src 'none'; style-src 'unsafe-inline'\r\n"
    "Cache-Control: no-store\r\n"
    "Connection: close\r\n"
)
_PAGE = """<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark">
<title>{title}</title>
<body style="font: 15px/1.5 system-ui; max-width: 26em; margin: 30vh auto 0; padding: 0 1em">
<h1 style="font-size: 20px; margin: 0">{title}</h1>
<p>{text}</p>
"""


class Listener:
    def __init__(self, port: int, accept: Callable[[str], Awaitable[None]]) -> None:
        """`accept` gets the request's path and query, and raises a `SeedAgentsError` if the sign-in fails."""
        self._port, self._accept = port, accept
        self._server: asyncio.Server | None = None

    async def open(self) -> bool:
        """False if another program has the port."""
        with suppress(OSError):
            self._server = self._server or await asyncio.start_server(self._serve, "127.0.0.1", self._port)
        return self._server is not None

    def close(self) -> None:
        if self._server:
            self._server.close()
            self._server = None

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError, EOFError, asyncio.LimitOverrunError):
            head = await asyncio.wait_for(reader.readuntil(b"\r\n\r\n"), _READ_SECONDS)
            method, _, rest = head.decode("latin-1").partition(" ")
            status, title, text = await self._answer(method, rest.partition(" ")[0])
            page = _PAGE.format(title=title, text=escape(text))
            writer.write(f"HTTP/1.1 {status}\r\n{_HEADERS}\r\n{page}".encode())
            await writer.drain()

    async def _answer(self, method: str, target: str) -> tuple[str, str, str]:
        if method != "GET" or not target.startswith(f"{PATH}?"):
            return "404 Not Found", "Not found", "This address only completes a sign-in with ChatGPT."
        try:
            await self._accept(target)
        except SeedAgentsError as problem:
            return "400 Bad Request", "Not signed in", str(problem)
        return "200 OK", "Signed in with ChatGPT", "You can close this tab and go back to Seed Agents."
