"""Memory files, streamed each way. A file's version is its ETag, and an upload's `version` must match it."""

import re
from urllib.parse import quote, unquote

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from seed_agents.accounts import SignIns
from seed_agents.client import AgentsClient
from seed_agents.client.download import download
from seed_agents.client.versions import current_version, version_of
from seed_agents.protocol.actions import NO_FILE, MemoryTarget
from seed_agents.state import file_urls
from seed_agents.web.files import Stream, download_headers, parameter, signed_route, upload_body

_ONE_RANGE = re.compile(r"bytes=(\d{0,20})-(\d{0,20})", re.ASCII)


def memory_routes(sign_ins: SignIns) -> list[Route]:
    # A GET route would answer HEAD too, so that comes first.
    endpoints = {"HEAD": _describe, "GET": _read, "POST": _save}
    return [signed_route(sign_ins, method, file_urls.MEMORY, each) for method, each in endpoints.items()]


async def _describe(request: Request, client: AgentsClient) -> Response:
    version = await current_version(client, parameter(request, "agent"), parameter(request, "path"))
    headers = {"etag": _tag(version), "cache-control": "no-store"}
    return Response(status_code=404 if version == NO_FILE else 204, headers=headers)


async def _read(request: Request, client: AgentsClient) -> Response:
    file = await download(client, parameter(request, "agent"), parameter(request, "path"))
    tag = _tag(file.version)
    headers = download_headers(file.path.rpartition("/")[2], file.mime_type)
    headers |= {"etag": tag, "accept-ranges": "bytes"}
    if request.headers.get("if-none-match") == tag:
        return Response(status_code=304, headers=headers)
    same_file = request.headers.get("if-range", tag) == tag
    if not same_file or (wanted := _range_in(request.headers.get("range", ""), file.size)) is None:
        return Stream(file.chunks(), headers=headers | {"content-length": str(file.size)})
    if not wanted:
        return Response(status_code=416, headers=headers | {"content-range": f"bytes */{file.size}"})
    headers["content-range"] = f"bytes {wanted.start}-{wanted[-1]}/{file.size}"
    headers["content-length"] = str(len(wanted))
    return Stream(file.chunks(wanted.start, wanted.stop), 206, headers)


async def _save(request: Request, client: AgentsClient) -> Response:
    version = request.query_params.get("version")
    target = MemoryTarget(
        agent_id=parameter(request, "agent"),
        path=parameter(request, "path"),
        if_version=version and unquote(version.strip('"')),
    )
    entry = (await upload_body(request, client, target)).entry
    return Response(status_code=204, headers=entry and {"etag": _tag(version_of(entry))})


def _tag(version: str) -> str:
    return f'"{quote(version, safe="")}"'


def _range_in(header: str, size: int) -> range | None:
    """None for anything but one range, which HTTP lets a server answer with the whole file."""
    match (found := _ONE_RANGE.fullmatch(header)) and found.groups():
        case ("", last) if last:
            return range(max(size - int(last), 0), size)
        case (first, last) if first:
            return range(int(first), min(int(last) + 1, size) if last else size)
    return None
