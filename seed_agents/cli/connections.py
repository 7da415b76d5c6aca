"""Limits on HTTP connections. uvicorn would take any number, and wait for ever for a head of any size."""

import asyncio
from typing import ClassVar, cast

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from seed_agents.cli.joined_writes import JoinedWrites

MOST_CONNECTIONS = 10_000
"""A WebSocket stops counting once it is open."""
LARGEST_HEAD = 64 * 1024
HEAD_SECONDS = 75
"""As long as a connection may be idle between requests."""
UNREAD_SECONDS = 75


class LimitedConnection(HttpToolsProtocol):
    _open: ClassVar[set["LimitedConnection"]] = set()
    _unparsed = 0
    """Bytes since the parser last gave a head or a piece of a body, so trailers count too."""
    _patience: asyncio.TimerHandle | None = None
    _unread_check: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:
        super().connection_made(cast(asyncio.Transport, JoinedWrites(transport)))
        if len(self._open) >= MOST_CONNECTIONS:
            self._refuse("503 Service Unavailable", "The server has too many connections. Try again shortly.")
        else:
            self._open.add(self)
            self._expect_progress()

    def connection_lost(self, exc: Exception | None) -> None:
        self._open.discard(self)
        self._progressed()
        self._stop_checking_unread()
        super().connection_lost(exc)

    def handle_websocket_upgrade(self) -> None:
        self._open.discard(self)
        self._stop_checking_unread()
        super().handle_websocket_upgrade()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._check_unread(before=None)

    def resume_writing(self) -> None:
        self._stop_checking_unread()
        super().resume_writing()

    def data_received(self, data: bytes) -> None:
        self._unparsed += len(data)
        super().data_received(data)
        if self._unparsed > LARGEST_HEAD:
            reason = f"The request's address and headers are larger than {LARGEST_HEAD >> 10} KiB."
            self._refuse("431 Request Header Fields Too Large", reason)
        elif self._unparsed:
            self._expect_progress()

    def on_headers_complete(self) -> None:
        self._progressed()
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._progressed()
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._progressed()
        super().on_message_complete()

    def _expect_progress(self) -> None:
        self._patience = self._patience or self.loop.call_later(HEAD_SECONDS, self.transport.abort)

    def _progressed(self) -> None:
        self._unparsed = 0
        if self._patience:
            self._patience.cancel()
            self._patience = None

    def _check_unread(self, before: int | None) -> None:
        """Closing does not rid us of a client that never reads, as it waits for the buffer to empty."""
        if (unread := self.transport.get_write_buffer_size()) == before:
            self.transport.abort()
        else:
            self._unread_check = self.loop.call_later(UNREAD_SECONDS, self._check_unread, unread)

    def _stop_checking_unread(self) -> None:
        if self._unread_check:
            self._unread_check.cancel()

    def _refuse(self, status: str, reason: str) -> None:
        if not self.transport.is_closing():
            head = f"HTTP/1.1 {status}\r\ncontent-length: {len(reason)}\r\nconnection: close"
            self.transport.write(f"{head}\r\n\r\n{reason}".encode())
            self.transport.close()
