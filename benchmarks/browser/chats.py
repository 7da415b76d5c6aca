"""Loading, reading and streaming: the rows that any chat app can be measured on."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Page

from benchmarks.browser.meter import MARK, Traffic, Work, main_thread, until_mark_is_painted
from benchmarks.browser.sites import Site
from benchmarks.model import TOKEN_CHARACTERS, streamed_text
from tests.support.model_server import Gate, Reply

Figures = list[float]
PATIENCE_SECONDS = 25
"""For a page to open, and for a reply to show once the model has sent it all."""
IDLE_SECONDS = 10
STREAM_TOKENS, STREAM_RATE = 3000, 200
_SETTLING_MS = 500

_FUNCTION = 'def grow_{n}(bed, rows={n}):\n    """Sows one bed."""\n    return bed * rows + len("{n}")\n\n\n'
_TABLE_ROW = "| Bed {n} | **{n}** rows of `beans` | Water them well, a hand apart |\n"
LARGE_REPLIES = {
    "code block": "```python\n" + "".join(_FUNCTION.format(n=n) for n in range(1150)) + f"# {MARK}\n```",
    "table": "| Bed | Crop | Care |\n|---|---|---|\n"
    + "".join(_TABLE_ROW.format(n=n) for n in range(1450))
    + f"| End | | {MARK} |",
}
"""Each is about 100 kB."""


class _Moment(threading.Event):
    at = 0.0

    def set(self) -> None:
        self.at = time.time()


def bundles(site: Site) -> Figures:
    with site.page() as page:
        traffic = Traffic(page)
        page.goto(site.index)
        site.box(page).wait_for()
        page.wait_for_timeout(_SETTLING_MS)
        first = [traffic.gzipped_kb(".js"), traffic.gzipped_kb(".css")]
    with site.page() as page:
        traffic = Traffic(page)
        open_chat(site, page, site.chat(2))
        site.focus(page)
        return [*first, traffic.gzipped_kb(".js")]


def opening(site: Site, events: int) -> Figures:
    return _opening(site, site.chat(events))


def streaming(site: Site, events: int) -> Figures:
    reply = Reply(streamed_text(STREAM_TOKENS - 1) + MARK, chunk=TOKEN_CHARACTERS, rate=STREAM_RATE)
    return _streaming(site, site.chat(events), reply, has_history=events > 0)


def large_reply(site: Site, kind: str) -> Figures:
    path, reply = site.chat(), Reply(LARGE_REPLIES[kind], chunk=100, rate=STREAM_RATE)
    return _streaming(site, path, reply, has_history=False) + _opening(site, path, with_longest_task=True)


def idling(site: Site) -> Figures:
    with site.page() as page:
        traffic = Traffic(page)
        open_chat(site, page, site.chat(2000))
        traffic.clear()
        page.wait_for_timeout(IDLE_SECONDS * 1000)
        return [traffic.total_bytes()]


def open_chat(site: Site, page: Page, path: str) -> None:
    """For a chat that has a history."""
    with until_mark_is_painted(page, PATIENCE_SECONDS):
        page.goto(path, wait_until="commit")
    page.wait_for_timeout(_SETTLING_MS)


def _opening(site: Site, path: str, *, with_longest_task: bool = False) -> Figures:
    with site.page() as page, _settled(page) as work:
        began = time.time()
        with until_mark_is_painted(page, PATIENCE_SECONDS) as paint:
            page.goto(path, wait_until="commit")
    return [work.cpu_seconds, work.longest_task_ms if with_longest_task else paint.at - began]


def _streaming(site: Site, path: str, reply: Reply, *, has_history: bool) -> Figures:
    reply.gate = end = Gate(after=MARK)
    end.reached = last_token = _Moment()
    end.release()
    with site.page() as page:
        if has_history:
            open_chat(site, page, path)
        else:
            page.goto(path)
        site.focus(page)
        page.keyboard.type("Go on.")
        page.wait_for_timeout(_SETTLING_MS)
        site.model.script(reply)
        seconds = len(reply.text) / reply.chunk / STREAM_RATE + PATIENCE_SECONDS
        page.evaluate("forgetMarks()")
        with _settled(page) as work, until_mark_is_painted(page, seconds) as paint:
            page.keyboard.press("Enter")
    return [work.cpu_seconds, work.longest_task_ms, paint.at - last_token.at]


@contextmanager
def _settled(page: Page) -> Iterator[Work]:
    """Counts also what follows the paint, such as highlighting."""
    with main_thread(page) as work:
        yield work
        page.wait_for_timeout(_SETTLING_MS)
