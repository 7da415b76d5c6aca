"""The whole of a message, or of a tool's input or output, as a download."""

import asyncio
from typing import Annotated

from pydantic import Field, TypeAdapter
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from seed_agents.accounts import SignIns
from seed_agents.client import AgentsClient, Refusal
from seed_agents.client.events import whole_event
from seed_agents.protocol.actions import GetSession
from seed_agents.protocol.model import json_text
from seed_agents.state import file_urls
from seed_agents.state.transcript.contents import content_of
from seed_agents.web.files import download, parameter, signed_route

_SEQ = TypeAdapter(Annotated[int, Field(ge=1, lt=2**53)])


def event_route(sign_ins: SignIns) -> Route:
    return signed_route(sign_ins, "GET", file_urls.EVENT, _read_event)


async def _read_event(request: Request, client: AgentsClient) -> Response:
    session_id, seq = parameter(request, "session"), _SEQ.validate_python(parameter(request, "seq"))
    # Protocol 1 servers have no action for a single event, and send all that follow.
    page = await client.send(GetSession(session_id=session_id, after_seq=seq - 1, before_seq=seq + 1))
    if not (event := next((each for each in page.events if each.seq == seq), None)):
        raise Refusal("This chat has no such event.", 404)
    name, value = content_of(await whole_event(client, event))
    if isinstance(value, str):
        return download(f"{name}-{seq}.txt", None, value.encode(errors="replace"))
    content = await asyncio.to_thread(json_text, value, indent=2)
    return download(f"{name}-{seq}.json", None, content.encode())
