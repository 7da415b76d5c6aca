"""`~/memory/` and `attachment:`."""

import asyncio
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from sqlalchemy import Row

from seed_agents.protocol.model import JsonMap
from seed_agents.server.safety.storage import BYTES_PER_ENTRY
from seed_agents.server.store import attachments
from seed_agents.server.store.rows import present
from seed_agents.server.text import count
from seed_agents.server.tools.context import ToolContext, ToolError
from seed_agents.server.tools.images import Picture, for_model, is_image
from seed_agents.server.tools.memory import IsFolder, Memory, file_parts, parts_of
from seed_agents.server.tools.paging import page_of_file, page_of_items
from seed_agents.server.tools.web.fetch import fetch

MAX_DOWNLOAD_BYTES = 2**30
DOWNLOAD_SECONDS = 600
_SOURCES = ("delete", "fromUrl", "fromAttachment")


async def read_memory(context: ToolContext, path: str, arguments: JsonMap) -> JsonMap:
    return await asyncio.to_thread(_read_memory, context.memory, path, _offset(arguments))


async def write_memory(context: ToolContext, path: str, arguments: JsonMap) -> JsonMap:
    # Models that fill in every field send "" and false for the ones they do not mean.
    options = {name: value for name in _SOURCES if (value := arguments["options"].get(name))}
    if len(options) + bool(arguments.get("content")) > 1:
        raise ToolError("Give only one of content, delete, fromUrl and fromAttachment.")
    if "delete" in options:
        existed = await delete(context, path)
        summary = f"Deleted {path}." if existed else f"There was no {path} to delete."
        return {"summary": summary, "path": path, "deleted": existed}
    if "fromUrl" in options:
        entry, source = await download(context, options["fromUrl"], path)
        entry |= source
    elif "fromAttachment" in options:
        entry = await _copy_attachment(context, options["fromAttachment"], path)
    elif "content" in arguments:
        entry = await save(context, path, arguments["content"])
    else:
        raise ToolError("Give the file's content, or one of the options delete, fromUrl and fromAttachment.")
    del entry["version"]
    return entry | {"summary": f"Wrote {entry['path']} ({count(entry['size'], 'byte')})."}


async def save(
    context: ToolContext, path: str, content: str | bytes, if_version: str | None = None
) -> JsonMap:
    data = content.encode() if isinstance(content, str) else content
    return await _write(context, path, lambda draft: draft.write_bytes(data), if_version)


async def save_all(context: ToolContext, new: Sequence[tuple[str, bytes]]) -> None:
    """Paths with their contents. They take one thread and one hint."""

    def store() -> None:
        for path, content in new:
            with context.server.folders.draft() as draft:
                draft.write_bytes(content)
                context.memory.move_in(draft, path)

    # Storage adds what one entry takes by itself.
    size = sum(len(content) + BYTES_PER_ENTRY for _, content in new) - BYTES_PER_ENTRY
    await context.server.storage.require(context.agent.account, size)
    try:
        await asyncio.to_thread(store)
    finally:
        context.memory_changed()


async def delete(context: ToolContext, path: str) -> bool:
    if existed := await asyncio.to_thread(context.memory.delete, path):
        context.memory_changed("/".join(parts_of(path)))
    return existed


async def download(
    context: ToolContext, url: str, path: str, if_version: str | None = None
) -> tuple[JsonMap, JsonMap]:
    """The new entry, and where it came from."""
    parts_of(path)
    with context.server.folders.draft() as draft:
        async with fetch(context.server.web_policy, url, DOWNLOAD_SECONDS) as reply:
            await reply.save(draft, MAX_DOWNLOAD_BYTES)
        entry = await move_in(context, draft, _named(path, reply.file_name), if_version)
    return entry, present(finalUrl=reply.url, contentType=reply.content_type or None)


async def move_in(context: ToolContext, draft: Path, path: str, if_version: str | None) -> JsonMap:
    await context.server.storage.require(context.agent.account, (await asyncio.to_thread(draft.stat)).st_size)
    entry = await asyncio.to_thread(context.memory.move_in, draft, path, if_version)
    context.memory_changed(entry["path"])
    return entry


async def read_attachment(context: ToolContext, attachment_id: str, arguments: JsonMap) -> JsonMap:
    if not attachment_id:
        found = await context.server.db.read(attachments.visible_from, context.session_id)
        listed = page_of_items("attachments", list(map(attachments.info, found)), _offset(arguments))
        return {"summary": f"This chat has {count(len(found), 'attachment')}.", **listed}
    attachment, location = await find_attachment(context, attachment_id)

    def read() -> JsonMap:
        with location.open("rb") as file:
            return contents_of(file, f"attachment:{attachment.id}", attachment.name, attachment.size, offset)

    offset = _offset(arguments)
    return attachments.info(attachment) | await asyncio.to_thread(read)


async def find_attachment(context: ToolContext, attachment_id: str) -> tuple[Row, Path]:
    wanted = attachment_id.strip().lower().removeprefix("attachment:")
    if found := await context.server.db.read(attachments.find_visible, context.session_id, wanted):
        return found, context.server.folders.attachment(context.agent.id, found.session_id, found.id)
    raise ToolError("This chat has no attachment with that id. Read `attachment:` for a list.", 404)


async def load_picture(context: ToolContext, address: str) -> Picture | None:
    """`address` is one that `read` has given as `image`. None if that is no longer a picture."""

    def from_memory() -> Picture | None:
        with context.memory.open(address.removeprefix("~/memory/")) as (_, file):
            return for_model(file)

    def from_disk(location: Path) -> Picture | None:
        with location.open("rb") as file:
            return for_model(file)

    with suppress(ToolError, OSError):
        if address.startswith("attachment:"):
            return await asyncio.to_thread(from_disk, (await find_attachment(context, address))[1])
        return await asyncio.to_thread(from_memory)
    return None


async def _copy_attachment(context: ToolContext, attachment_id: str, path: str) -> JsonMap:
    attachment, location = await find_attachment(context, attachment_id)
    return await _write(
        context, _named(path, attachment.name), lambda draft: shutil.copyfile(location, draft)
    )


async def _write(
    context: ToolContext, path: str, fill: Callable[[Path], object], if_version: str | None = None
) -> JsonMap:
    file_parts(path)
    with context.server.folders.draft() as draft:
        await asyncio.to_thread(fill, draft)
        return await move_in(context, draft, path, if_version)


def _read_memory(memory: Memory, path: str, offset: int) -> JsonMap:
    try:
        with memory.open(path) as (entry, file):
            del entry["version"]
            return entry | contents_of(
                file, f"~/memory/{entry['path']}", entry["path"], entry["size"], offset
            )
    except IsFolder:
        entries, name = memory.entries(path), "/".join(parts_of(path))
        summary = f"{name or 'Memory'} holds {count(len(entries), 'item')}."
        return {"summary": summary, "path": name, **page_of_items("entries", entries, offset)}


def contents_of(file: BinaryIO, address: str | None, name: str, size: int, offset: int) -> JsonMap:
    """A picture is shown to the model from `address`, if it has one."""
    named = f"{name} ({count(size, 'byte')})"
    page = page_of_file(file, size, offset)
    # A picture's start never passes for text, but a later part can. Asking loads Pillow.
    if address and (offset or not page) and is_image(file):
        return {"summary": f"{named} is an image.", "encoding": "binary", "image": address}
    if page:
        return {"summary": f"Read {named}.", **page}
    return {"summary": f"{named} is not text. Code can open it once it is in memory.", "encoding": "binary"}


def _named(path: str, own_name: str) -> str:
    """A file put in a folder keeps its own name."""
    return path + own_name.replace("/", "%2F") if not path or path.endswith("/") else path


def _offset(arguments: JsonMap) -> int:
    return arguments["options"].get("offset", 0)
