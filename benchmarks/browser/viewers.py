"""What many viewers of one reply cost the web process."""

import asyncio
import time
from contextlib import AsyncExitStack
from urllib.parse import urlsplit

from benchmarks.browser.chats import PATIENCE_SECONDS, Figures
from benchmarks.browser.meter import MARK
from benchmarks.browser.sites import FullPage
from benchmarks.model import TOKEN_CHARACTERS, streamed_text
from benchmarks.processes import ProcessTree
from tests.support.agents_server import message
from tests.support.model_server import Reply
from tests.support.raw_tab import cookie_for, raw_tab

VIEWERS = 200
_TOKENS, _RATE = 2000, 200


def viewing(site: FullPage) -> Figures:
    """Each viewer has a sign-in of its own, so none shares a feed or a connection to the agents server."""
    return site.account.run(_stream_to_viewers, site, site.chat(2))


async def _stream_to_viewers(site: FullPage, path: str) -> Figures:
    web = ProcessTree(site.product.listeners()["127.0.0.1", site.product.ports[0]].pid)
    session_id = urlsplit(path).path.rpartition("/")[2]
    async with AsyncExitStack() as held:
        endings = []
        for _ in range(VIEWERS):
            cookie = await cookie_for(site.url, site.account.words)
            tab = await held.enter_async_context(raw_tab(site.url, cookie, path))
            if not any(MARK in frame for frame in tab.received):
                await tab.until(MARK)
            # It reads from now on, since a tab that ignores the heartbeat is dropped.
            endings.append(asyncio.create_task(tab.until(MARK, seconds=None)))
        site.model.script(Reply(streamed_text(_TOKENS - 1) + MARK, chunk=TOKEN_CHARACTERS, rate=_RATE))
        await asyncio.sleep(1)
        began, used = time.monotonic(), web.cpu_seconds()
        await site.account.client.send(message(session_id, "Go on."))
        await asyncio.wait_for(asyncio.gather(*endings), 2 * PATIENCE_SECONDS)
        seconds = _TOKENS / _RATE
        return [(web.cpu_seconds() - used) / seconds, time.monotonic() - began - seconds]
