"""Has httpcore take all that a provider has sent in one step, however many tokens that is.

Left alone, it goes round its loop for each TLS record and each HTTP chunk, and a token is one of each.
"""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import h11
import httptools
from h11._readers import ChunkedReader

MOST_FRAMING_BYTES = 100 * 1024
"""Between two pieces of a body. httpcore has h11 allow as much, and llhttp sets no limit."""
_CHUNKED_HEAD = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"


@contextmanager
def records_joined(connection: Any) -> Iterator[None]:
    """`connection` is a response's `network_stream`."""
    read, tls = connection.read, connection.get_extra_info("ssl_object")

    async def read_all(max_bytes: int, timeout: float | None = None) -> bytes:  # noqa: ASYNC109
        data = bytearray(await read(max_bytes, timeout))
        # Usually it wants more from the socket. If the connection is broken, the next read says so.
        with suppress(ssl.SSLError):
            while tls and 0 < len(data) < max_bytes and (more := tls.read(max_bytes - len(data))):
                data += more
        return bytes(data)

    connection.read = read_all
    try:
        yield
    finally:
        del connection.read


def join_chunks(stream: Any) -> None:
    """`stream` is a body from httpx2's transport, not yet read. h11 starts afresh at the next response."""
    parser = stream._httpcore_stream._stream._connection._h11_state
    if isinstance(parser._reader, ChunkedReader):
        parser._reader = _AllChunks()


class _AllChunks(ChunkedReader):
    """h11's reader of a chunked body, with llhttp doing the parsing."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []
        self._is_complete = False
        self._framing_bytes = 0
        self._fault: Exception | None = None
        self._parser = httptools.HttpResponseParser(self)  # type: ignore
        self._parser.set_dangerous_leniencies(lenient_spaces_after_chunk_size=True)
        self._parser.feed_data(_CHUNKED_HEAD)

    def on_body(self, piece: bytes) -> None:
        # In the middle of a chunk, llhttp reports an empty piece each time it is fed nothing.
        if piece and not self._is_complete:
            self._pieces.append(piece)

    def on_message_complete(self) -> None:
        self._is_complete = True

    def __call__(self, buf: Any) -> h11.Data | h11.EndOfMessage | None:
        self._framing_bytes += len(buf)
        try:
            self._parser.feed_data(buf.maybe_extract_at_most(len(buf)) or b"")
        except (httptools.HttpParserError, httptools.HttpParserUpgrade) as fault:
            self._fault = fault
        if self._pieces:
            data, self._pieces = b"".join(self._pieces), []
            self._framing_bytes = 0
            return h11.Data(data)
        if self._is_complete:
            return h11.EndOfMessage()
        if self._fault:
            raise h11.RemoteProtocolError(f"malformed chunk: {self._fault}")
        if self._framing_bytes > MOST_FRAMING_BYTES:
            raise h11.RemoteProtocolError("a chunk's header or the trailer is too long")
        return None
