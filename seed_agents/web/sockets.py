"""Limits on the sockets of tabs. They are for our own site: in a host app, the socket is the host's."""

from collections import Counter
from dataclasses import dataclass

from reflex.constants import Endpoint
from starlette import status
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from seed_agents.accounts import shared_sign_ins
from seed_agents.web.throttle import Allowance, VisitorAllowances, visitor_of


@dataclass(frozen=True)
class Limits:
    tabs: int
    message_size: int
    burst: int
    per_second: int


SIGNED_IN = Limits(tabs=64, message_size=1_000_000, burst=300, per_second=50)
"""Tabs are counted for each sign-in."""
SIGNED_OUT = Limits(tabs=64, message_size=32_000, burst=30, per_second=2)
"""Tabs are counted for each network address."""
MOST_SIGNED_OUT = 2000
ARRIVAL_BURST = 100
ARRIVALS_PER_SECOND = 2
"""Of tabs that are signed out, from one network address."""
# A large message counts as several, which bounds the bytes that a tab can send as well.
_SIZE_OF_ONE = 32_000


class SocketLimits:
    """An `api_transformer`, for inside the edge."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._open = Counter[str]()
        self._arrivals = VisitorAllowances(ARRIVAL_BURST, ARRIVALS_PER_SECOND)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "websocket":
            return await self._app(scope, receive, send)
        if not scope["path"].startswith(str(Endpoint.EVENT)):
            return await WebSocketClose()(scope, receive, send)
        connection = HTTPConnection(scope)
        if sign_in := await shared_sign_ins().find(connection.headers):
            limits, most = SIGNED_IN, {sign_in.id: SIGNED_IN.tabs}
        else:
            limits, most = SIGNED_OUT, {visitor_of(connection): SIGNED_OUT.tabs, "all": MOST_SIGNED_OUT}
        is_full = any(self._open[group] >= count for group, count in most.items())
        if is_full or not (sign_in or self._arrivals.take(connection)):
            return await WebSocketClose()(scope, receive, send)
        self._open.update(most.keys())
        try:
            await self._app(scope, _within(limits, receive, send), send)
        finally:
            for group in most:
                self._open[group] -= 1
                if not self._open[group]:
                    del self._open[group]


def _within(limits: Limits, receive: Receive, send: Send) -> Receive:
    allowance = Allowance(limits.burst, limits.per_second)

    async def receive_or_close() -> Message:
        message = await receive()
        if message["type"] != "websocket.receive":
            return message
        size = len(message.get("text") or "")
        if message.get("bytes") is not None:
            code, reason = status.WS_1003_UNSUPPORTED_DATA, "Only text is accepted."
        elif size > limits.message_size:
            code, reason = status.WS_1009_MESSAGE_TOO_BIG, f"The limit is {limits.message_size} characters."
        elif not allowance.take(1 + size // _SIZE_OF_ONE):
            code, reason = status.WS_1008_POLICY_VIOLATION, f"The limit is {limits.per_second} a second."
        else:
            return message
        await send({"type": "websocket.close", "code": code, "reason": reason})
        return {"type": "websocket.disconnect", "code": code}

    return receive_or_close
