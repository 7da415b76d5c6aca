"""The HTTP edge inside someone else's app. It stands before our paths, and the rest never meet it."""

import re
from pathlib import Path
from urllib.parse import quote

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from seed_agents.accounts import SignIns
from seed_agents.settings import Settings
from seed_agents.state import routes
from seed_agents.web import guards
from seed_agents.web.edge import Edge, site_routes
from seed_agents.web.notice import notice


def is_from_elsewhere(settings: Settings, scope: Scope) -> bool:
    """Reflex listens on every interface, where a `Host` of localhost is anyone's to write."""
    if not settings.on_loopback:
        return False
    peer, _ = scope.get("client") or ("", 0)
    return guards.names_a_stranger(Headers(scope=scope), peer)


def page_pattern(*, full_pages: bool) -> str:
    """The paths of our pages, as a regular expression for Python and JavaScript alike."""
    roster = f"|^{routes.AGENTS}/?$" if full_pages else ""
    return f"^{routes.INDEX}(/|$){roster}"


class Territory:
    """The paths that are ours in a host app."""

    def __init__(self, sign_ins: SignIns, *, full_pages: bool) -> None:
        self.sign_ins = sign_ins
        self.stand_ins = [] if full_pages else _stand_ins()
        self.endpoints = [route.path for route in site_routes(sign_ins)]
        self._pages = re.compile(page_pattern(full_pages=full_pages), re.IGNORECASE)

    def has(self, path: str) -> bool:
        # As loosely as the browser's router and the file server read a path.
        return path in self.endpoints or self._pages.search(re.sub("/+", "/", path)) is not None


def mounted_edge(app: ASGIApp, ours: Territory, built: Path) -> ASGIApp:
    settings = ours.sign_ins.settings
    # A host may have prerendered thousands of pages, each with scripts of its own.
    pages = "*.html", f"{routes.INDEX[1:]}/**/*.html", f"{routes.AGENTS[1:]}/index.html"
    edge = Edge(app, ours.sign_ins, guards.security_headers(built, pages), *ours.stand_ins)
    closed = notice(
        "The assistant is not served at this address",
        "It answers only on the computer that runs this app, until that is given its public address "
        "in SEED_AGENTS_PUBLIC_URL.",
        {},
        403,
    )

    async def dispatch(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not ours.has(scope["path"]):
            return await app(scope, receive, send)
        is_named = settings.answers_to(Headers(scope=scope).get("host", ""))
        answer = edge if is_named and not is_from_elsewhere(settings, scope) else closed

        async def send_for_this_path_only(message: Message) -> None:
            if message["type"] == "http.response.start":
                # It would bind the host's whole domain, so it is the host's to send.
                del MutableHeaders(scope=message)["strict-transport-security"]
            await send(message)

        return await answer(scope, receive, send_for_this_path_only)

    return dispatch


def _stand_ins() -> list[Route]:
    """For the links to the full pages, in an app that has only the panel."""

    def chat(request: Request) -> Response:
        chat_id = quote(request.path_params["id"], safe="")
        return RedirectResponse(f"{routes.PANEL}/session/{chat_id}?{request.url.query}")

    def absent(_request: Request) -> Response:
        text = "This app has the assistant panel, and not the full pages that this link leads to."
        return notice("This page is not part of this app", text, {"Back to the app": "/"}, 404)

    others = (
        routes.SETTINGS,
        routes.GATEWAY,
        routes.IMPORT,
        routes.SERVER,
        routes.SEARCH,
        routes.MODELS,
        routes.PROJECT,
        f"{routes.INDEX}/agent/{{id}}",
    )
    return [
        Route(routes.INDEX, lambda _: RedirectResponse("/")),
        Route(f"{routes.INDEX}/session/{{id}}", chat),
        *(Route(path, absent) for path in others),
    ]
