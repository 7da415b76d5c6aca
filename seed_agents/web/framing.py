"""Which pages may be shown in a frame and by whom, and where a frame's cookie counts."""

import re

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import Scope

from seed_agents.settings import WebSettings
from seed_agents.state import routes

# Whole routes only: any other path is answered with the site's own "not found" page, sidebar and all.
_PANEL_PAGE = re.compile(rf"{routes.PANEL}(/session/[\w-]+|/search)?/?", re.ASCII)


def with_ancestors(policy: str, settings: WebSettings, path: str) -> str:
    """The Content-Security-Policy of the page at `path`."""
    if not _PANEL_PAGE.fullmatch(path):
        return policy
    allowed = " ".join(["frame-ancestors 'self'", *settings.embed_origins])
    return policy.replace("frame-ancestors 'none'", allowed)


def without_foreign_frame_cookie(connection: HTTPConnection, name: str) -> Scope:
    """A browser sends the frame's cookie with the host page's requests too, such as an `<img>` of a file.

    So it counts only on a request of our own pages. The guards have already refused any other `Origin`.
    """
    headers = connection.headers
    if (
        name not in connection.cookies
        or "origin" in headers
        or headers.get("sec-fetch-site") == "same-origin"
    ):
        return connection.scope
    scope = dict(connection.scope)
    others = (f"{key}={value}" for key, value in connection.cookies.items() if key != name)
    MutableHeaders(scope=scope)["cookie"] = "; ".join(others)
    return scope
