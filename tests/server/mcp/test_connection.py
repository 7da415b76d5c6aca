"""The limits of one connection, with times and sizes turned down."""

import asyncio
import gzip
from contextlib import asynccontextmanager

import anyio
import pytest
from starlette.responses import Response

from seed_agents import net
from seed_agents.server.mcp import connection, traffic
from seed_agents.server.mcp.target import CannotConnect, McpFailure, Target
from tests.support.mcp_server import says


@asynccontextmanager
async def connected(remote, policy=net.ANYWHERE):
    held = connection.Connection(Target(remote.url), policy)
    holding = asyncio.create_task(held.hold())
    try:
        yield held
    finally:
        held.close()
        await holding


async def test_a_private_address_needs_the_operators_leave(wiki):
    async with connected(wiki, net.PUBLIC) as held:
        with pytest.raises(CannotConnect, match="private or local address"):
            await held.list_tools()
    assert wiki.requests == []


async def test_a_server_that_never_answers_is_given_up(wiki, monkeypatch):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 0.1)
    wiki.instead = lambda *_: anyio.sleep_forever()
    async with connected(wiki) as held:
        with pytest.raises(CannotConnect, match="did not answer within"):
            await held.list_tools()


async def test_a_silent_call_is_cancelled_and_progress_buys_time_up_to_a_limit(any_wiki, monkeypatch):
    async def chatter(context):
        for step in range(10_000):
            await context.session.report_progress(step)
            await anyio.sleep(0.02)

    any_wiki.offer("slow", any_wiki.never_answer)
    any_wiki.offer("endless", chatter)
    async with connected(any_wiki) as held:

        def impatient(_progress):
            monkeypatch.setattr(connection, "SILENT_SECONDS", 0)

        monkeypatch.setattr(connection, "LONGEST_CALL_SECONDS", 0.2)
        with pytest.raises(McpFailure, match=r"in time\. The call may have taken effect"):
            await held.call("slow", {}, lambda _: None)
        assert await asyncio.to_thread(any_wiki.cancelled.wait, 30)

        monkeypatch.setattr(connection, "LONGEST_CALL_SECONDS", 600)
        with pytest.raises(McpFailure, match="in time"):
            await held.call("endless", {}, impatient)


async def test_a_huge_reply_is_refused(any_wiki, monkeypatch):
    for module in (connection, traffic):
        monkeypatch.setattr(module, "LARGEST_REPLY", 100_000)
    any_wiki.offer("dump", says("x" * 200_000))
    async with connected(any_wiki) as held:
        # Over SSE the reply shares one stream with everything else, and that ends.
        with pytest.raises(McpFailure, match="closed" if any_wiki.era == "sse" else "reply is larger than"):
            await held.call("dump", {}, lambda _: None)


async def test_a_compressed_reply_is_not_unpacked(wiki):
    headers = {"Content-Encoding": "gzip", "Content-Type": "application/json"}
    wiki.instead = Response(gzip.compress(b"{}"), headers=headers)
    async with connected(wiki) as held:
        with pytest.raises(CannotConnect, match="compressed"):
            await held.list_tools()


@pytest.mark.parametrize(
    ("limit", "advice"), [("MOST_TOOLS", "over 3 tools"), ("MOST_PAGES", "does not end")]
)
async def test_an_overlong_list_is_refused(wiki, monkeypatch, limit, advice):
    monkeypatch.setattr(connection, limit, 3)
    for number in range(8):
        wiki.offer(f"find{number}")
    async with connected(wiki) as held:
        with pytest.raises(McpFailure, match=advice):
            await held.list_tools()
