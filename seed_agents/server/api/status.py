"""What a server says of itself, unsigned: its health, readiness and version."""

import time
from contextlib import suppress
from importlib import metadata

from sqlalchemy.exc import OperationalError
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response

from seed_agents.protocol.actions import SEARCH_EXTENSION
from seed_agents.protocol.channels import CHANNELS
from seed_agents.protocol.commands import COMMANDS_EXTENSION
from seed_agents.protocol.envelope import PROTOCOL
from seed_agents.protocol.health import (
    APPROVALS,
    COSTS,
    FORKS,
    MEMORY_BATCHES,
    MEMORY_PATHS,
    PRIVATE_VISITOR_CHATS,
    REVOKE_SIGNER,
    STRANGER_LIMITS,
    TEAMS,
    VISITOR_POLICY,
    Health,
    WebTools,
)
from seed_agents.server.api.http import cors_headers
from seed_agents.server.server import Server
from seed_agents.server.store.database import Transaction

MIN_CLIENT_PROTOCOL = 1
VERSION = metadata.version("seed-agents")
EXTENSIONS = [
    "reply-so-far",
    "reasoning",
    "interrupted-replies",
    "latest-run",
    "waiting-on-person",
    "memory-ranges",
    "memory-versions",
    MEMORY_BATCHES,
    MEMORY_PATHS,
    "without-prompts",
    FORKS,
    TEAMS,
    CHANNELS,
    PRIVATE_VISITOR_CHATS,
    STRANGER_LIMITS,
    APPROVALS,
    COMMANDS_EXTENSION,
    SEARCH_EXTENSION,
    COSTS,
    REVOKE_SIGNER,
    VISITOR_POLICY,
]
_HEADERS = cors_headers("GET, POST")


async def health(request: Request) -> Response:
    abilities = await request.state.server.sandbox.abilities()
    report = Health(
        status="ok",
        uptime=time.monotonic() - request.state.server.started_at,
        version=VERSION,
        protocol=PROTOCOL,
        min_client_protocol=MIN_CLIENT_PROTOCOL,
        hm_server_url=request.state.server.site.url,
        ipfs_server_url=request.state.server.site.ipfs_url,
        web_tools=WebTools(search=request.state.server.settings.web_search, read_browser=False),
        subscription_auth=request.state.server.settings.offers_chatgpt,
        code_exec=bool(abilities.runtimes),
        code_exec_runtimes=list(abilities.runtimes),
        code_exec_reason=abilities.reason,
        code_exec_reason_code=abilities.reason_code,
        extensions=EXTENSIONS,
    )
    return JSONResponse(report.to_wire(), headers=_HEADERS)


async def ready(request: Request) -> Response:
    """For a load balancer: whether this worker can reach its database, and hears the others."""
    server: Server = request.state.server
    with suppress(OperationalError):
        if server.membership.connected and await server.db.read(Transaction.living_workers):
            return PlainTextResponse("ready")
    return PlainTextResponse("The database is out of reach.", 503)


async def version(_request: Request) -> Response:
    # A wheel knows its version but not the commit it was built from.
    build = {"version": VERSION, "commit": "", "branch": "", "date": ""}
    protocols = {"protocol": PROTOCOL, "minClientProtocol": MIN_CLIENT_PROTOCOL}
    return JSONResponse(build | protocols, headers=_HEADERS)
