"""The files of a chat's messages, up and down."""

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from seed_agents.accounts import SignIns
from seed_agents.client import AgentsClient, Unreachable
from seed_agents.protocol.actions import AttachmentTarget, ReadSessionAttachment
from seed_agents.state import file_urls
from seed_agents.state.sending import create_chat
from seed_agents.web.files import UNKNOWN_TYPE, download, parameter, signed_route, upload_body


def attachment_routes(sign_ins: SignIns) -> list[Route]:
    return [
        signed_route(sign_ins, "POST", file_urls.ATTACHMENT, _attach),
        signed_route(sign_ins, "GET", file_urls.ATTACHMENT, _read_attachment),
    ]


async def _attach(request: Request, client: AgentsClient) -> Response:
    """To `session`, or to a new chat with `agent`. Files with the same `draft` go to the same new chat."""
    name = parameter(request, "name")
    session_id = request.query_params.get("session") or await create_chat(
        client,
        parameter(request, "agent"),
        parameter(request, "draft"),
        request.query_params.get("project", ""),
    )
    mime_type = request.headers.get("content-type")
    target = AttachmentTarget(
        session_id=session_id, name=name, mime_type=None if mime_type == UNKNOWN_TYPE else mime_type
    )
    if not (attachment := (await upload_body(request, client, target)).attachment):
        raise Unreachable("The server did not say where it put the file.")
    return JSONResponse({"id": attachment.id, "session_id": session_id})


async def _read_attachment(request: Request, client: AgentsClient) -> Response:
    session_id, attachment_id = parameter(request, "session"), parameter(request, "id")
    reply = await client.send(ReadSessionAttachment(session_id=session_id, attachment_id=attachment_id))
    # Its id is the hash of its bytes, and an image is asked for each time its row scrolls into view.
    return download(reply.attachment.name, reply.attachment.mime_type, reply.data, "private, max-age=3600")
