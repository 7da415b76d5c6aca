"""Limits on the sockets of tabs. In a host app, `shared_tabs` applies them to our events alone."""

from collections import Counter
from dataclasses import dataclass, field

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


@dataclass
class Seat:
    """One open tab."""

    limits: Limits
    groups: list[str]
    _allowance: Allowance = field(init=False)

    def __post_init__(self) -> None:
        self._allowance = Allowance(self.limits.burst, self.limits.per_second)

    def refusal(self, size: int) -> tuple[int, str] | None:
        """For a message that is past a limit, the code to close with and the reason."""
        if size > self.limits.message_size:
            return status.WS_1009_MESSAGE_TOO_BIG, f"The limit is {self.limits.message_size} characters."
        if not self._allowance.take(1 + size // _SIZE_OF_ONE):
            return status.WS_1008_POLICY_VIOLATION, f"The limit is {self.limits.per_second} a second."
        return None


class Seats:
    def __init__(self) -> None:
        self._taken = Counter[str]()
        self._arrivals = VisitorAllowances(ARRIVAL_BURST, ARRIVALS_PER_SECOND)

    def take(self, sign_in_id: str, visitor: str) -> Seat | None:
        """The id is empty for a tab that is signed out."""
        if sign_in_id:
            limits, most = SIGNED_IN, {sign_in_id: SIGNED_IN.tabs}
        else:
            limits, most = SIGNED_OUT, {visitor: SIGNED_OUT.tabs, "all": MOST_SIGNED_OUT}
        is_full = any(self._taken[group] >= count for group, count in most.items())
        if is_full or not (sign_in_id or self._arrivals.take(visitor)):
            return None
        self._taken.update(most.keys())
        return Seat(limits, list(most))

    def give_back(self, seat: Seat) -> None:
        for group in seat.groups:
            self._taken[group] -= 1
            if not self._taken[group]:
                del self._taken[group]


class SocketLimits:
    """An `api_transformer`, for inside the edge."""

    def __init__(self, app: ASGIApp) -> None:
        self._app, self._seats = app, Seats()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "websocket":
            return await self._app(scope, receive, send)
        if not scope["path"].startswith(str(Endpoint.EVENT)):
            return await WebSocketClose()(scope, receive, send)
        connection = HTTPConnection(scope)
        sign_in = await shared_sign_ins().find(connection.headers)
        if not (seat := self._seats.take(sign_in.id if sign_in else "", visitor_of(connection))):
            return await WebSocketClose()(scope, receive, send)
        try:
            await self._app(scope, _within(seat, receive, send), send)
        finally:
            self._seats.give_back(seat)


def _within(seat: Seat, receive: Receive, send: Send) -> Receive:
    async def receive_or_close() -> Message:
        message = await receive()
        if message["type"] != "websocket.receive":
            return message
        if message.get("bytes") is not None:
            refusal = status.WS_1003_UNSUPPORTED_DATA, "Only text is accepted."
        elif not (refusal := seat.refusal(len(message.get("text") or ""))):
            return message
        code, reason = refusal
        await send({"type": "websocket.close", "code": code, "reason": reason})
        return {"type": "websocket.disconnect", "code": code}

    return receive_or_close
