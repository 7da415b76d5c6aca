"""The HTTP edge: every request passes through here before Reflex sees it."""

import json
from hashlib import sha256
from urllib.parse import urlencode

from reflex.constants import Dirs, Endpoint
from reflex.utils.prerequisites import get_web_dir
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.routing import Route, Router
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from seed_agents.accounts import SignIns, shared_sign_ins
from seed_agents.state import routes
from seed_agents.state.profiles import Profiles
from seed_agents.web import framing, guards
from seed_agents.web.attachments import attachment_routes
from seed_agents.web.embed_script import embed_route
from seed_agents.web.event_file import event_route
from seed_agents.web.exports import export_routes
from seed_agents.web.frame_sign_in import FrameSignInRoutes
from seed_agents.web.identities import identity_routes
from seed_agents.web.memory import memory_routes
from seed_agents.web.profiles import profile_routes
from seed_agents.web.ready import ready_route
from seed_agents.web.seed_lookup import seed_route
from seed_agents.web.sign_in import SignInRoutes
from seed_agents.web.throttle import SignInThrottle
from seed_agents.web.vault import VaultRoutes


def edge(app: ASGIApp) -> ASGIApp:
    """Pass this to `rx.App` as its `api_transformer`."""
    sign_ins, pages = shared_sign_ins(), get_web_dir() / Dirs.STATIC
    own_routes = embed_route(sign_ins.settings, pages), ready_route(sign_ins)
    return Edge(app, sign_ins, guards.security_headers(pages), *own_routes)


def site_routes(sign_ins: SignIns) -> list[Route]:
    """Those that our pages call, in our own app or mounted in another."""
    profiles = Profiles(sign_ins.settings)
    return [
        *SignInRoutes(sign_ins).routes(),
        *VaultRoutes(sign_ins).routes(),
        *FrameSignInRoutes(sign_ins).routes(),
        *profile_routes(sign_ins, profiles),
        seed_route(sign_ins, profiles),
        *attachment_routes(sign_ins),
        *memory_routes(sign_ins),
        *identity_routes(sign_ins),
        event_route(sign_ins),
        *export_routes(sign_ins),
    ]


class Edge:
    def __init__(
        self, app: ASGIApp, sign_ins: SignIns, response_headers: dict[str, str], *more_routes: Route
    ) -> None:
        self._app = app
        self._sign_ins = sign_ins
        self._response_headers = response_headers
        self._throttle = SignInThrottle(sign_ins.settings)
        own = [Route("/", lambda _: RedirectResponse(routes.INDEX)), *site_routes(sign_ins), *more_routes]
        self._router = Router(own, default=app, redirect_slashes=False)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(guards.transport_headers(self._sign_ins.settings, scope["scheme"]))
                for name, value in self._response_headers.items():
                    if name == "content-security-policy":
                        value = framing.with_ancestors(value, self._sign_ins.settings, scope["path"])
                    headers.setdefault(name, value)  # A download has a stricter policy of its own.
            await send(message)

        connection = HTTPConnection(scope)
        if reason := guards.refusal(self._sign_ins.settings, scope.get("method"), connection.headers):
            refuse = PlainTextResponse(reason, 403) if scope["type"] == "http" else WebSocketClose()
            return await refuse(scope, receive, send_with_headers)
        if too_many := self._throttle.refusal(connection):
            return await too_many(scope, receive, send_with_headers)
        scope = framing.without_foreign_frame_cookie(
            connection, self._sign_ins.frame_cookie_name(connection.headers)
        )
        if scope["path"].startswith(str(Endpoint.EVENT)):
            scope = self._with_tab_bound_to_cookie(HTTPConnection(scope))
        return await self._router(scope, receive, send_with_headers)

    def _with_tab_bound_to_cookie(self, connection: HTTPConnection) -> Scope:
        """Reflex hands a tab's state to whoever names its token. Under another cookie, it names another."""
        query = dict(connection.query_params)
        cookies = self._sign_ins.cookies_in(connection.headers)
        query["token"] = sha256(json.dumps([cookies, query.get("token")]).encode()).hexdigest()
        return {**connection.scope, "query_string": urlencode(query).encode()}
