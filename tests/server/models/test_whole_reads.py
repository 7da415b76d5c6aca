"""A provider's stream is read in few steps, and gives what h11 alone would give."""

import asyncio
from contextlib import asynccontextmanager
from itertools import pairwise

import h11
import httpx2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seed_agents import net
from seed_agents.server.models import Endpoint
from seed_agents.server.models.connections import client_for, close_connections, closing_streams
from seed_agents.server.models.whole_reads import _AllChunks
from tests.support.certificates import trusted_as

HEAD = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
END = b"0\r\n\r\n"


def chunk(data, extension=b""):
    return b"%x%s\r\n%s\r\n" % (len(data), extension, data)


@pytest.fixture(params=["http", "https", "proxy"])
def provider(request, tmp_path, monkeypatch):
    tls = trusted_as("localhost", tmp_path, monkeypatch) if request.param == "https" else None

    @asynccontextmanager
    async def sending(writes, *, hangs_up=False):
        """Each write is a TLS record. Yields what asks for them, and the connections made."""
        connections = []

        async def answer(reader, writer):
            connections.append(writer)
            while await reader.readline():
                await reader.readuntil(b"\r\n\r\n")
                for data in writes:
                    writer.write(data)
                if hangs_up:
                    break
            writer.close()

        async def ask(received):
            endpoint = Endpoint("custom", url, policy=net.ANYWHERE)
            async with closing_streams(), client_for(endpoint).stream("POST", url) as response:
                async for piece in response.aiter_bytes():
                    received += piece
            return received

        async with await asyncio.start_server(answer, "127.0.0.1", ssl=tls) as server:
            address = f"localhost:{server.sockets[0].getsockname()[1]}"
            url = f"{request.param}://{address}"
            if request.param == "proxy":
                monkeypatch.setattr(net, "getproxies", lambda: {"http": address})
                url = "http://only-the-proxy-knows.test"
            try:
                yield ask, connections
            finally:
                await close_connections()

    return sending


async def test_a_thousand_waiting_tokens_take_few_steps_and_keep_the_connection(provider, monkeypatch):
    steps, next_event = [], h11.Connection.next_event
    monkeypatch.setattr(h11.Connection, "next_event", lambda self: steps.append(1) or next_event(self))
    async with provider([HEAD, *[chunk(b"word ")] * 1000, END]) as (ask, connections):
        assert [await ask(bytearray()), await ask(bytearray())] == [b"word " * 1000] * 2
        assert len(connections) == 1
    assert len(steps) < 200


@pytest.mark.parametrize("ending", [b"", b"5\r\nha", b"zz\r\n", b"2\r\nlong\r\n" + END])
async def test_a_body_that_breaks_off_gives_its_start_and_then_an_error(provider, ending):
    received = bytearray()
    async with provider([HEAD, chunk(b"whole"), ending], hangs_up=True) as (ask, _):
        with pytest.raises(httpx2.TransportError):
            await ask(received)
    assert received.startswith(b"whole")


@pytest.mark.parametrize("opening", [b"5;name=", b"0\r\nName: "])
async def test_an_endless_extension_or_trailer_is_refused(provider, opening):
    async with provider([HEAD, opening, b"x" * 300_000]) as (ask, _):
        with pytest.raises(httpx2.RemoteProtocolError, match="too long"):
            await ask(bytearray())


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.binary(min_size=1, max_size=40), st.sampled_from([b"", b" ", b";a=b"]))),
    st.sampled_from([END, b"0\r\nServer-Timing: 1\r\n\r\n"]),
    st.sets(st.integers(1, 400)),
)
def test_a_body_is_the_same_wherever_it_is_cut(chunks, end, cuts):
    body = b"".join(chunk(*each) for each in chunks) + end
    connection = h11.Connection(h11.CLIENT)
    connection.send(h11.Request(method="GET", target="/", headers={"host": "here"}.items()))
    connection.receive_data(HEAD)
    connection.next_event()
    connection._reader, events = _AllChunks(), []
    for start, stop in pairwise([0, *sorted(cut for cut in cuts if cut < len(body)), len(body)]):
        connection.receive_data(body[start:stop])
        events += iter(connection.next_event, h11.NEED_DATA)
    assert b"".join(event.data for event in events[:-1]) == b"".join(data for data, _ in chunks)
    assert events[-1] == h11.EndOfMessage()
