"""Large files, sent in chunks that go straight to disk. An upload is its account's own."""

import asyncio
from pathlib import Path

from sqlalchemy import Row

from seed_agents.protocol import actions as a
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.server.api import attachments
from seed_agents.server.api.access import AGENT, SESSION, Level, authorize
from seed_agents.server.api.call import Call
from seed_agents.server.store import uploads
from seed_agents.server.store.database import Transaction
from seed_agents.server.tools import files
from seed_agents.server.tools.context import ToolContext
from seed_agents.server.tools.memory import file_parts

MAX_BYTES = 2 * 1024**3
MAX_CHUNK_BYTES = 8 * 1024**2


def begin(tx: Transaction, call: Call, action: a.BeginFileUpload) -> a.BeginFileUpload:
    target = action.target
    _authorize(tx, call, target.to_wire())
    limit = MAX_BYTES if isinstance(target, a.MemoryTarget) else attachments.MAX_BYTES
    if action.size < 0:
        raise Refusal("The size cannot be negative.")
    if action.size > limit:
        raise Refusal(f"The file is larger than the limit of {limit >> 20:,} MiB.", 413)
    if isinstance(target, a.MemoryTarget):
        file_parts(target.path)
    else:
        attachments.check_new(tx, call, target.name, action.size)
    return action


async def create_file(call: Call, action: a.BeginFileUpload) -> JsonMap:
    if stalled := await call.server.db.write(uploads.drop_one_stalled, call.account):
        await erase_file(call, stalled)
    await call.server.storage.require(call.owner, action.size)
    upload_id = await call.server.db.write(uploads.begin, call.account, action.target.to_wire(), action.size)
    await asyncio.to_thread(call.server.folders.sweep)
    await asyncio.to_thread(call.server.folders.upload(upload_id).touch)
    return {"uploadId": upload_id, "maxChunkBytes": MAX_CHUNK_BYTES}


def check_chunk(tx: Transaction, call: Call, action: a.AppendFileUploadChunk) -> tuple[Row, bytes]:
    upload = uploads.require(tx, call.account, action.upload_id)
    _authorize(tx, call, upload.target)
    if len(action.content) > MAX_CHUNK_BYTES:
        raise Refusal(f"A chunk can have at most {MAX_CHUNK_BYTES >> 20} MiB.", 413)
    if action.offset != upload.received:
        raise Refusal(f"The next chunk starts at {upload.received}, not at {action.offset}.", 409)
    if upload.received + len(action.content) > upload.size:
        raise Refusal(f"The upload is larger than the {upload.size} bytes announced.", 413)
    return upload, action.content


async def append(call: Call, chunk: tuple[Row, bytes]) -> JsonMap:
    upload, content = chunk
    await asyncio.to_thread(_write_at, call.server.folders.upload(upload.id), upload.received, content)
    await call.server.db.write(uploads.advance, upload, received := upload.received + len(content))
    return {"uploadId": upload.id, "received": received}


def close(tx: Transaction, call: Call, action: a.CommitFileUpload) -> tuple[Row, Row]:
    upload = uploads.require(tx, call.account, action.upload_id)
    owner = _authorize(tx, call, upload.target)
    if upload.received < upload.size:
        raise Refusal(f"Only {upload.received} of {upload.size} bytes have arrived.")
    uploads.end(tx, upload.id)
    return upload, owner


async def deliver(call: Call, closed: tuple[Row, Row]) -> JsonMap:
    upload, owner = closed
    target = upload.target
    with call.server.folders.draft(upload.id) as draft:
        if target["kind"] == "memory":
            context = ToolContext(call.server, owner, actor="user")
            return {"entry": await files.move_in(context, draft, target["path"], target.get("ifVersion"))}
        return await attachments.deliver(call, owner, draft, target["name"], target.get("mimeType"))


def abort(tx: Transaction, call: Call, action: a.AbortFileUpload) -> str:
    uploads.end(tx, uploads.require(tx, call.account, action.upload_id).id)
    return action.upload_id


async def erase_file(call: Call, upload_id: str) -> JsonMap:
    await asyncio.to_thread(call.server.folders.upload(upload_id).unlink, missing_ok=True)
    return {"uploadId": upload_id}


def _authorize(tx: Transaction, call: Call, target: JsonMap) -> Row:
    """At every step, since access may be lost part-way. Returns the agent or the session."""
    if target["kind"] == "memory":
        call.named = authorize(tx, call.account, Level.WRITE, AGENT, target["agentId"])
    else:
        call.named = authorize(tx, call.account, Level.CHAT, SESSION, target["sessionId"])
    call.server.admission.require(call.account, call.owner)
    return call.named


def _write_at(location: Path, offset: int, content: bytes) -> None:
    """Not an append: a chunk that was written but never acknowledged is sent again."""
    try:
        with location.open("r+b") as file:
            file.seek(offset)
            file.write(content)
    except FileNotFoundError:
        raise Refusal("Upload not found.", 404) from None
