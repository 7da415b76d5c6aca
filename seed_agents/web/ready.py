"""Whether a load balancer should send visitors to this process."""

import asyncio

from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from seed_agents.accounts import SignIns

READY = "/api/ready"


def ready_route(sign_ins: SignIns) -> Route:
    def ask_database() -> None:
        with sign_ins.engine.connect() as connection:
            connection.execute(select(1))

    async def answer(_request: Request) -> Response:
        try:
            await asyncio.wait_for(asyncio.to_thread(ask_database), 2)
        except (SQLAlchemyError, TimeoutError):
            return PlainTextResponse("The database cannot be reached.", 503)
        return PlainTextResponse("Ready")

    return Route(READY, answer)
