"""The web process: how soon it is ready, and what many viewers of one reply cost it."""

import asyncio
import time
from contextlib import AsyncExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import httpx
from websockets.asyncio.client import ClientConnection, connect
from websockets.typing import Origin

from benchmarks.browser.chats import PATIENCE_SECONDS, Figures, open_chat
from benchmarks.browser.meter import MARK, Traffic
from benchmarks.browser.sites import FullPage
from benchmarks.model import TOKEN_CHARACTERS, streamed_text
from benchmarks.processes import ProcessTree
from seed_agents.accounts import paths
from tests.support.agents_server import message
from tests.support.model_server import Reply
from tests.support.product import Product

VIEWERS = 200
_TOKENS, _RATE = 1000, 200
_CONNECT, _PING, _PONG = "40", "2", "3"


def starting(_: FullPage) -> Figures:
    """The second start, which finds its database made."""
    with TemporaryDirectory() as folder:
        with Product(Path(folder)):
            pass
        began = time.monotonic()
        with Product(Path(folder)) as product:
            return [time.monotonic() - began, ProcessTree(product.process.pid).cpu_seconds()]


def viewing(site: FullPage) -> Figures:
    """Each viewer has a sign-in of its own, so none shares a feed or a connection to the agents server."""
    path = site.chat(2)
    with site.page() as page:
        traffic = Traffic(page)
        open_chat(site, page, path)
        greeting = next(frame for frame in map(str, traffic.frames_sent) if frame.startswith(_CONNECT))
    return site.account.run(_stream_to_viewers, site, greeting, path.partition("?")[0].rpartition("/")[2])


async def _stream_to_viewers(site: FullPage, greeting: str, session_id: str) -> Figures:
    web = ProcessTree(site.product.listeners()["127.0.0.1", site.product.ports[0]].pid)
    async with AsyncExitStack() as held:
        http = await held.enter_async_context(httpx.AsyncClient(base_url=site.url, trust_env=False))
        sockets = []
        for _ in range(VIEWERS):
            sockets.append(await held.enter_async_context(await _new_viewer(http, site)))
            await sockets[-1].send(greeting)
            await _until_mark(sockets[-1], PATIENCE_SECONDS)
        site.model.script(Reply(streamed_text(_TOKENS - 1) + MARK, chunk=TOKEN_CHARACTERS, rate=_RATE))
        await asyncio.sleep(1)
        began, used = time.monotonic(), web.cpu_seconds()
        await asyncio.gather(
            site.account.client.send(message(session_id, "Go on.")),
            *(_until_mark(socket, 2 * PATIENCE_SECONDS) for socket in sockets),
        )
        seconds = _TOKENS / _RATE
        return [(web.cpu_seconds() - used) / seconds, time.monotonic() - began - seconds]


async def _new_viewer(http: httpx.AsyncClient, site: FullPage) -> ClientConnection:
    url = site.url
    http.cookies.clear()
    reply = await http.post(paths.WORDS, data={"words": site.account.words}, headers={"Origin": url})
    assert not reply.is_error, reply.text
    cookie = "; ".join(f"{name}={value}" for name, value in http.cookies.items())
    address = f"{url.replace('http', 'ws', 1)}/_event/?EIO=4&transport=websocket&token={uuid4()}"
    socket = await connect(
        address, origin=Origin(url), additional_headers={"Cookie": cookie}, proxy=None, max_queue=None
    )
    await socket.recv()
    return socket


async def _until_mark(socket: ClientConnection, seconds: float) -> None:
    async with asyncio.timeout(seconds):
        while MARK not in (frame := str(await socket.recv())):
            if frame == _PING:
                await socket.send(_PONG)
