"""`ipfs://`: fetching a file into memory, and publishing one."""

import asyncio
from contextlib import ExitStack
from pathlib import Path

from seed_agents.hypermedia.files import publish_file
from seed_agents.protocol.actions import NO_FILE
from seed_agents.protocol.cid import Cid
from seed_agents.protocol.model import JsonMap
from seed_agents.server.store.rows import present
from seed_agents.server.text import count
from seed_agents.server.tools import files
from seed_agents.server.tools.context import ToolContext, ToolError
from seed_agents.server.tools.memory import file_parts
from seed_agents.server.tools.seed.request import require_grant
from seed_agents.server.tools.web.fetch import HttpFailure, fetch

MAX_VISITOR_BYTES = 10 << 20
_ONCE_LINKED = "It opens once a published document, comment or profile links to it."


async def read(context: ToolContext, rest: str, arguments: JsonMap) -> JsonMap:
    cid, options = str(Cid.parse(rest.strip("/"))), arguments["options"]
    address, chosen = f"ipfs://{cid}", options.get("path", "").strip().removeprefix("~/memory/")
    if context.visitor:
        return {"url": address} | await _look(context, cid, options.get("offset", 0))
    path = f"{chosen}{cid}" if chosen.endswith("/") else chosen or f"ipfs/{cid}"
    file_parts(path)
    if not options.get("offset"):
        with context.server.folders.draft() as draft:
            await _download(context, cid, draft, files.MAX_DOWNLOAD_BYTES)
            # Reading must not cost the agent a file of its own.
            await files.move_in(context, draft, path, None if path.endswith(cid) else NO_FILE)
    result = await files.read_memory(context, path, arguments)
    return result | {"url": address, "summary": f"Saved to ~/memory/{result['path']}. {result['summary']}"}


async def write(context: ToolContext, _rest: str, arguments: JsonMap) -> JsonMap:
    require_grant(context)
    path, attachment_id = (arguments["options"].get(name) for name in ("fromPath", "fromAttachment"))
    if bool(path) == bool(attachment_id) or arguments.get("content"):
        raise ToolError("Give one of options.fromPath (a file in memory) and options.fromAttachment.")
    if path:
        result = await publish_from_memory(context, path.strip().removeprefix("~/memory/"))
    else:
        attachment, location = await files.find_attachment(context, attachment_id)
        with await asyncio.to_thread(location.open, "rb") as file:
            cid = await publish_file(context.server.site, file)
        result = _published(cid, attachment.size, attachment.mime_type) | {"name": attachment.name}
    summary = (
        f"Published {result.get('path') or result['name']} ({count(result['size'], 'byte')}). {_ONCE_LINKED}"
    )
    return result | {"type": "ipfs_write_result", "summary": summary}


async def publish_from_memory(context: ToolContext, path: str) -> JsonMap:
    with ExitStack() as stack:
        entry, file = await asyncio.to_thread(stack.enter_context, context.memory.open(path))
        cid = await publish_file(context.server.site, file)
    return _published(cid, entry["size"], entry.get("mimeType")) | {"path": entry["path"]}


def _published(cid: Cid, size: int, mime_type: str | None) -> JsonMap:
    return present(cid=str(cid), url=f"ipfs://{cid}", size=size, mimeType=mime_type)


async def _look(context: ToolContext, cid: str, offset: int) -> JsonMap:
    """Leaves nothing in memory."""

    def contents(draft: Path) -> JsonMap:
        with draft.open("rb") as file:
            return files.contents_of(file, None, cid, draft.stat().st_size, offset)

    with context.server.folders.draft() as draft:
        await _download(context, cid, draft, MAX_VISITOR_BYTES)
        return await asyncio.to_thread(contents, draft)


async def _download(context: ToolContext, cid: str, draft: Path, most: int) -> None:
    site = context.server.site
    try:
        async with fetch(site.policy, f"{site.ipfs_url}/ipfs/{cid}", files.DOWNLOAD_SECONDS) as reply:
            await reply.save(draft, most)
    except HttpFailure as failure:
        if failure.answered in (403, 404):
            raise ToolError(f"{site.ipfs_url} does not serve ipfs://{cid}. {_ONCE_LINKED}", 404) from None
        raise
