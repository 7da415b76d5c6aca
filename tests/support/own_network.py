"""A network in which every name is made up, and only the test's own loopback servers can be dialled."""

import asyncio
import errno
import socket
from contextlib import asynccontextmanager, suppress

OK = "200 OK"
_own = set()


class Names(dict):
    """Maps a name to its addresses, or to an iterator of such answers. `looked_up` lists the queries."""

    def __init__(self, **table):
        super().__init__(table)
        self.looked_up = []

    def getaddrinfo(self, host, port, *_, **__):
        self.looked_up.append(host)
        found = self.get(host.lower().removesuffix("."))
        # The C library also reads decimal, octal, hex and short forms.
        with suppress(OSError):
            found = [socket.inet_ntoa(socket.inet_aton(host))]
        if found is None:
            raise socket.gaierror
        addresses = found if isinstance(found, list) else next(found)
        return [
            (socket.AF_INET6 if ":" in each else socket.AF_INET, socket.SOCK_STREAM, 0, "", (each, port))
            for each in addresses
        ]


def fence_in(monkeypatch):
    """Returns the addresses that were dialled. Any that is not served here is refused before the kernel."""
    dialled, connect = [], socket.socket.connect

    def fenced(self, address):
        dialled.append(address[0])
        if address not in _own:
            raise ConnectionRefusedError(errno.ECONNREFUSED, "Not one of this test's servers")
        return connect(self, address)

    monkeypatch.setattr(socket.socket, "connect", fenced)
    return dialled


@asynccontextmanager
async def serving(head=OK, tls=None, host="127.0.0.1", port=0):
    """Yields a loopback port and the request heads it has received."""
    received = []

    async def answer(reader, writer):
        received.append("connected")
        received[-1] = (await reader.readuntil(b"\r\n\r\n")).decode()
        writer.write(f"HTTP/1.1 {head}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n".encode())
        writer.close()

    async with await asyncio.start_server(answer, host, port, ssl=tls) as server:
        _own.add(address := server.sockets[0].getsockname())
        try:
            yield address[1], received
        finally:
            _own.remove(address)
