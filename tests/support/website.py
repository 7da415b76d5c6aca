"""A web site on loopback, which also answers `/search` as SearXNG's API does."""

import itertools
import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlsplit

from tests.support.loopback import LoopbackServer

TIME_RANGES = (None, "day", "week", "month", "year")


@dataclass
class Page:
    body: bytes | str = b""
    content_type: str | None = "text/html; charset=utf-8"
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    held: bool = False
    """It sends nothing until `release` is set."""
    requested: threading.Event = field(default_factory=threading.Event)
    release: threading.Event = field(default_factory=threading.Event)


def redirect(location):
    return Page(status=302, headers={"Location": location})


def search_results(*hits, unresponsive=()):
    """Each hit is a title, a URL and a snippet."""
    results = [
        {
            "title": title,
            "url": url,
            "content": snippet,
            "engine": "brave",
            "engines": ["brave"],
            "score": 1.0,
        }
        for title, url, snippet in hits
    ]
    rest = {name: [] for name in ("answers", "corrections", "infoboxes", "suggestions")}
    failures = [[engine, "timeout"] for engine in unresponsive]
    return Page(
        json.dumps({"results": results, "unresponsive_engines": failures, **rest}), "application/json"
    )


class Website:
    def __init__(self):
        self.pages = {}
        self.searches = {}
        """The page that answers each query."""
        self.requests = []
        self._numbers = itertools.count()
        answer = self._answer

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                with suppress(ConnectionError):
                    _send(self, answer(self.path))

            def log_message(self, *_):
                pass

        self._server = LoopbackServer(Handler)
        self.host = self._server.host
        self.url = f"http://{self.host}"
        self.server_settings = {"allowed_web_hosts": self.host, "searxng_url": f"{self.url}/"}

    def add(self, page, name="page"):
        """Returns the page's new URL."""
        path = f"/{next(self._numbers)}/{name}"
        self.pages[path] = page
        return self.url + path

    def close(self):
        self._server.close()

    def _answer(self, target):
        url = urlsplit(target)
        parameters = dict(parse_qsl(url.query))
        self.requests.append((url.path, parameters))
        if url.path != "/search":
            return self.pages.get(url.path, Page("Not found", status=404))
        if parameters.get("format") != "json":
            return Page("<html><body>Results</body></html>")
        if not parameters.get("q") or parameters.get("time_range") not in TIME_RANGES:
            return Page('{"error": "Invalid value"}', "application/json", 400)
        return self.searches.get(parameters["q"], search_results())


def _send(handler, page):
    page.requested.set()
    if page.held:
        page.release.wait(60)
    handler.send_response(page.status)
    for name, value in ({"Content-Type": page.content_type} | page.headers).items():
        if value:
            handler.send_header(name, value)
    handler.end_headers()
    handler.wfile.write(page.body.encode() if isinstance(page.body, str) else page.body)
