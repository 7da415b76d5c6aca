"""The ASGI application. On SQLite, run one process for each data folder, as `seed-agents server` does."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.routing import Route, WebSocketRoute

from seed_agents.server.api import foreign, http, skills, socket, status, webhooks
from seed_agents.server.channels.kakao import SKILL_PATH
from seed_agents.server.server import Server, running
from seed_agents.server.settings import ServerSettings


def create_app(settings: ServerSettings | None = None) -> Starlette:
    settings = settings or ServerSettings()

    @asynccontextmanager
    async def lifespan(_app: Starlette) -> AsyncIterator[dict[str, Server]]:
        async with running(settings) as server:
            yield {"server": server}

    routes = [
        Route(f"{prefix}/api/{name}", endpoint, methods=[method, "OPTIONS"])
        for name, endpoint, method in (
            ("message", http.message, "POST"),
            ("health", status.health, "GET"),
            ("ready", status.ready, "GET"),
            ("version", status.version, "GET"),
        )
        for prefix in ("", "/agents")
    ]
    routes.append(Route("/agents/api/webhooks/{address:path}", webhooks.deliver, methods=["POST"]))
    routes.append(Route(f"{SKILL_PATH}/{{binding:uuid}}", skills.answer, methods=["POST"]))
    return Starlette(
        routes=[*routes, WebSocketRoute("/agents/ws", socket.serve)],
        middleware=[Middleware(foreign.only_at_own_names, settings)],
        lifespan=lifespan,
    )
