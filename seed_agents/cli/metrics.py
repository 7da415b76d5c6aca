"""Prometheus metrics, on a port of their own so that a public proxy never exposes them."""

import asyncio

from prometheus_client import Gauge, start_http_server
from starlette.types import ASGIApp, Receive, Scope, Send

from seed_agents.cli.checks import listen

TASKS = Gauge("seed_agents_tasks", "Tasks on the event loop.")


def with_metrics(app: ASGIApp, host: str, port: int) -> ASGIApp:
    # For its message, if the port cannot be had.
    listen(host, port, "--metrics-port").close()
    start_http_server(port, host)

    async def counting_tasks(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            loop = asyncio.get_running_loop()
            TASKS.set_function(lambda: len(asyncio.all_tasks(loop)))
        await app(scope, receive, send)

    return counting_tasks
