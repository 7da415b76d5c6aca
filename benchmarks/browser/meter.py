"""What a page costs the browser."""

import gzip
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, Response, WebSocket

WATCH_SCRIPT = Path(__file__).with_name("watch.js")
MARK = "FINI"
"""Ends a text whose paint is waited for. `watch.js` looks for it."""
_CATEGORIES = ["disabled-by-default-devtools.timeline", "blink.user_timing"]
_THREAD_MARK = "measured thread"


@dataclass
class Work:
    """Of the page's main thread. It is thread time, which a busy machine does not stretch."""

    cpu_seconds: float = 0
    longest_task_ms: float = 0


@contextmanager
def main_thread(page: Page) -> Iterator[Work]:
    """The result is filled in when the block ends. If the block fails, the page is closed."""
    work, browser = Work(), page.context.browser
    assert browser
    browser.start_tracing(categories=_CATEGORIES)
    try:
        yield work
        page.evaluate("(name) => void performance.mark(name)", _THREAD_MARK)
    except BaseException:
        # A trace cannot end while the page is too busy to hand in its part.
        page.context.close()
        raise
    finally:
        trace = browser.stop_tracing()
    events = _of_marked_thread(json.loads(trace)["traceEvents"])
    tasks = [event.get("tdur", 0) for event in events if event["name"] == "RunTask"]
    work.cpu_seconds, work.longest_task_ms = sum(tasks) / 1e6, max(tasks) / 1e3


def _of_marked_thread(events: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A trace holds every thread of every process."""
    marked = next((event["pid"], event["tid"]) for event in events if event["name"] == _THREAD_MARK)
    return [event for event in events if (event["pid"], event["tid"]) == marked]


@dataclass
class Paint:
    at: float = 0
    """As `time.time()` tells it."""


@contextmanager
def until_mark_is_painted(page: Page, seconds: float) -> Iterator[Paint]:
    paint = Paint()
    with page.expect_console_message(
        lambda message: message.text.startswith("painted mark"), timeout=seconds * 1000
    ) as said:
        yield paint
    paint.at = int(said.value.text.split()[-1]) / 1000


class Traffic:
    """What a page has sent and been sent, from now on."""

    def __init__(self, page: Page) -> None:
        self.responses: list[Response] = []
        self.frames_sent: list[str | bytes] = []
        self.frames_received: list[str | bytes] = []
        page.on("response", lambda response: self.responses.append(response))
        page.on("websocket", self._follow)

    def _follow(self, socket: WebSocket) -> None:
        socket.on("framesent", lambda frame: self.frames_sent.append(frame))
        socket.on("framereceived", lambda frame: self.frames_received.append(frame))

    def clear(self) -> None:
        for seen in (self.responses, self.frames_sent, self.frames_received):
            seen.clear()

    def total_bytes(self) -> int:
        bodies = (response.body() for response in self.responses)
        return sum(map(len, (*bodies, *self.frames_sent, *self.frames_received)))

    def gzipped_kb(self, suffix: str) -> float:
        """Compressed here, so that the figure does not depend on how each server sends its files."""
        files = {each.url: each for each in self.responses if each.url.partition("?")[0].endswith(suffix)}
        return sum(len(gzip.compress(each.body())) for each in files.values()) / 1000
