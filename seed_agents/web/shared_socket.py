"""The socket that a host app shares with us.

The host's rules say who may connect, and a tab keeps its token, and so the host's state, as it signs in and
out. What is decided here is whether a connection counts as signed in, and whether it may have that tab.
"""

from typing import Any
from urllib.parse import parse_qsl, urlencode
from uuid import uuid4

import reflex as rx
from reflex.constants import CompileVars, RouteVar
from reflex.event import Event
from reflex.istate.manager.token import BaseStateToken
from reflex.middleware.middleware import Middleware
from reflex.state import BaseState, StateUpdate
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import Scope

from seed_agents.accounts import sealed
from seed_agents.accounts.guests import network_of
from seed_agents.web import guards
from seed_agents.web.mounted import Territory, is_from_elsewhere
from seed_agents.web.shared_tabs import SharedTabs


class SharedSocket(Middleware):
    def __init__(self, app: rx.App, ours: Territory, frontend_port: int | None) -> None:
        """`frontend_port` is where the pages are, if not on the backend's own port."""
        self._app, self._sign_ins, self._frontend_port = app, ours.sign_ins, frontend_port
        self._tabs = SharedTabs(app, ours)
        # Not at the HTTP handshake: a client chooses how long after that it takes up its token.
        self._namespace: Any = app.event_namespace
        self._connect, self._namespace.on_connect = self._namespace.on_connect, self._on_connect
        app.add_middleware(self, index=0)

    async def preprocess(self, app: rx.App, state: BaseState, event: Event) -> StateUpdate | None:
        """Only a connection that passed the guards has the sealed cookie, even if that holds nothing."""
        is_ours = event.name.startswith(self._tabs.handler_prefixes)
        return StateUpdate() if is_ours and not sealed.is_in(state.router.headers.cookie) else None

    async def _on_connect(self, sid: str, environ: dict[str, Any], auth: Any = None) -> bool:
        """False refuses the connection, and the page then tries again."""
        scope = dict(environ["asgi.scope"])
        cookies = "; ".join(Headers(scope=scope).getlist("cookie"))
        kept = [each.strip() for each in cookies.split(";") if not each.strip().startswith("seed_agents_")]
        sign_in_id = ""
        if host := self._host_of_own_page(scope):
            sign_in = await self._sign_ins.find({"host": host, "cookie": cookies})
            sign_in_id = sign_in.id if sign_in else ""
            kept.append(f"{sealed.COOKIE}={sealed.seal(sign_in_id, host, cookies if sign_in else '')}")
        MutableHeaders(scope=scope)["cookie"] = "; ".join(filter(None, kept))

        # This address follows the host's `trusted_proxy_hops`.
        address = self._namespace._build_static_router_data(sid, environ)[RouteVar.CLIENT_IP]
        first_event = auth.get(CompileVars.CONNECT_AUTH_EVENT) if isinstance(auth, dict) else None
        if not self._tabs.admit(sid, sign_in_id, network_of(address), first_event):
            return False
        try:
            await self._join(sid, {**environ, "asgi.scope": scope}, auth, sign_in_id)
        except BaseException:
            self._tabs.leave(sid)
            raise
        return True

    async def _join(self, sid: str, environ: dict[str, Any], auth: Any, sign_in_id: str) -> None:
        # Reflex reads the first token.
        query = dict(reversed(parse_qsl(environ.get("QUERY_STRING", ""))))
        if "token" in query and not await self._take_tab(query["token"], sign_in_id):
            query["token"] = str(uuid4())
            await self._namespace.emit("new_token", query["token"], to=sid)
        await self._connect(sid, {**environ, "QUERY_STRING": urlencode(query)}, auth)

    def _host_of_own_page(self, scope: Scope) -> str | None:
        settings, headers = self._sign_ins.settings, Headers(scope=scope)
        seen = {"host": headers.get("host", ""), "origin": headers.get("origin", "")}
        if self._frontend_port:
            seen["host"] = f"{seen['host'].rpartition(':')[0]}:{self._frontend_port}"
        if is_from_elsewhere(settings, scope) or guards.refusal(settings, None, Headers(seen)):
            return None
        return seen["host"]

    async def _take_tab(self, token: str, sign_in_id: str) -> bool:
        """Reflex hands a tab's state to whoever names its token. A live sign-in keeps its own."""
        async with self._app.state_manager.modify_state(BaseStateToken(ident=token, cls=rx.State)) as root:
            owner = sealed.owner(root.router.headers.cookie)
            if owner in ("", sign_in_id):
                return True
            if await self._sign_ins.is_live(owner):
                return False
            await self._tabs.clear(root)
        return True
