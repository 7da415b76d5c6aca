"""The site as an ASGI app, from a compiled frontend. Needs no Node."""

import os
from importlib import import_module
from pathlib import Path

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from seed_agents.web.frontend.build import ignore_reflex_variables
from seed_agents.web.frontend.sources import APP_MODULE


def site_app(frontend: Path, module: str = APP_MODULE) -> ASGIApp:
    """Takes over the process: Reflex reads its settings from the environment and the working folder."""
    os.chdir(frontend)
    ignore_reflex_variables()
    os.environ.update(
        REFLEX_ENV_MODE="prod",
        REFLEX_WEB_WORKDIR=str(frontend),
        # Stops `rx.asset` from linking files into the working folder.
        REFLEX_BACKEND_ONLY="1",
        __REFLEX_SKIP_COMPILE="1",
        __REFLEX_MOUNT_FRONTEND_COMPILED_APP="1",
    )
    return _with_cache_lifetimes(import_module(module).app())


def _with_cache_lifetimes(app: ASGIApp) -> ASGIApp:
    async def cached(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_lifetime(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if scope["path"].startswith("/assets/") and message["status"] in (200, 304):
                    # Every name here holds a hash of the file's content.
                    headers["Cache-Control"] = "public, max-age=31536000, immutable"
                else:
                    headers.setdefault("Cache-Control", "no-cache")
            await send(message)

        await app(scope, receive, send_with_lifetime if scope["type"] == "http" else send)

    return cached
