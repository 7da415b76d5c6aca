"""An ASGI app on uvicorn, in this process."""

import logging
import signal
import socket
import sys
from collections.abc import Callable
from types import FrameType

import uvicorn
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from seed_agents.cli.connections import LimitedConnection


class HttpServer(uvicorn.Server):
    """Calls `on_ready` once it answers. An app's failure to start is raised, where uvicorn would log it."""

    def __init__(self, app: ASGIApp, on_ready: Callable[[], None], largest_frame: int) -> None:
        self._app = app
        self._on_ready = on_ready
        self._failure: BaseException | None = None
        self._ignores_ctrl_c = signal.getsignal(signal.SIGINT) == signal.SIG_IGN
        config = uvicorn.Config(
            self._call_app,
            interface="asgi3",
            http=LimitedConnection,
            lifespan="on",
            log_level="warning",
            log_config=None,
            access_log=False,
            server_header=False,
            # Longer than clients keep an idle connection, so that none is closed as it is reused.
            timeout_keep_alive=75,
            timeout_graceful_shutdown=2,
            # Our frames are small and frequent, so compression would cost CPU for little.
            ws_per_message_deflate=False,
            ws_max_size=largest_frame,
        )
        super().__init__(config)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        # A supervised child also gets SIGTERM, after which uvicorn would take SIGINT as "skip the shutdown".
        if not (sig == signal.SIGINT and self._ignores_ctrl_c):
            super().handle_exit(sig, frame)

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        try:
            await super().startup(sockets)
        except SystemExit:
            if self._failure is None:
                raise
        if self._failure is not None:
            raise self._failure
        self._on_ready()

    async def _call_app(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_noting_failure(message: Message) -> None:
            if message["type"] == "lifespan.startup.failed":
                # Starlette sends this while it handles the exception.
                self._failure = sys.exception()
                logging.getLogger("uvicorn.error").disabled = self._failure is not None
            await send(message)

        await self._app(scope, receive, send_noting_failure if scope["type"] == "lifespan" else send)
