"""From the result of an MCP call to a tool's output. Files in it become the chat's attachments."""

import asyncio
import base64
import json
import mimetypes
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from seed_agents.protocol.errors import Malformed, Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.server.store import attachments
from seed_agents.server.store.rows import present
from seed_agents.server.tools import schemas
from seed_agents.server.tools.attaching import attach
from seed_agents.server.tools.context import ToolContext
from seed_agents.server.tools.images import MEDIA_TYPES
from seed_agents.server.tools.validation import can_be_logged

MOST_FILES = 16


@dataclass
class _Content:
    texts: list[str] = field(default_factory=list)
    files: list[tuple[str, str | None, str]] = field(default_factory=list)
    """Each one's name, type and base64."""


def complaint_in(result: JsonMap) -> str:
    """What a result with `isError` says."""
    structured = result.get("structuredContent")
    fallback = json.dumps(structured, ensure_ascii=False) if structured else "It gave no reason."
    return "\n\n".join(_sorted(result).texts) or fallback


async def output_of(context: ToolContext, result: JsonMap, promised: JsonMap | None) -> JsonMap:
    content, structured = _sorted(result), result.get("structuredContent")
    texts, structured = await asyncio.to_thread(_with_structured, content.texts, structured, promised)
    kept = []
    for name, media_type, encoded in content.files[:MOST_FILES]:
        try:
            kept.append(await _attach(context, name, media_type, encoded))
        except (Refusal, ValueError) as problem:
            texts.append(f"[{name} was not kept. {problem}]")
    if content.files[MOST_FILES:]:
        texts.append(f"[Only the first {MOST_FILES} of {len(content.files)} files were kept.]")
    return present(
        text="\n\n".join(texts) or None,
        result=structured,
        attachments=kept or None,
        images=sum(each.get("mimeType") in MEDIA_TYPES for each in kept) or None,
    )


def schema_problems(schema: JsonMap, value: Any) -> list[str]:
    """Empty if the schema cannot be checked here: the server has the last word anyway."""
    try:
        schemas.check_schema(schema)
    except Malformed:
        return []
    return schemas.problems(schema, value)


def _sorted(result: JsonMap) -> _Content:
    content = _Content()
    for block in result["content"]:
        match block:
            case {"type": "text", "text": text}:
                content.texts.append(text)
            case {"type": "resource_link", "uri": uri, "name": name}:
                content.texts.append(f"[Resource {name}: {uri}] {block.get('description', '')}".strip())
            case {"resource": {"uri": uri, "text": text}}:
                content.texts.append(f"[Resource {uri}]\n{text}")
            case {"resource": {"uri": uri, "blob": blob} as resource}:
                name = "".join(filter(str.isprintable, PurePosixPath(unquote(uri)).name))[-60:]
                content.files.append((name or "resource", resource.get("mimeType"), blob))
            case {"type": kind, "mimeType": media_type, "data": data}:
                name = f"{kind}-{len(content.files) + 1}{mimetypes.guess_extension(media_type) or ''}"
                content.files.append((name, media_type, data))
    return content


def _with_structured(texts: list[str], structured: Any, promised: JsonMap | None) -> tuple[list[str], Any]:
    if structured is None:
        return texts, None
    if not can_be_logged(structured):
        return texts or [json.dumps(structured, ensure_ascii=False)], None
    # Servers repeat it as text for older clients, which would cost the model twice.
    texts = [text for text in texts if not _repeats(text, structured)]
    if promised and (found := schema_problems(promised, structured)):
        texts.append(f"[The result does not fit the tool's own output schema at {'; '.join(found)}.]")
    # The Python SDK wraps a plain value in this way, beside the same as text.
    return texts, None if len(texts) == 1 and structured == {"result": texts[0]} else structured


def _repeats(text: str, structured: Any) -> bool:
    with suppress(ValueError, RecursionError):
        return json.loads(text) == structured
    return False


async def _attach(context: ToolContext, name: str, media_type: str | None, encoded: str) -> JsonMap:
    if context.session_id is None:
        raise Refusal("This run has no chat to attach it to.")
    with context.server.folders.draft() as draft:
        await asyncio.to_thread(lambda: draft.write_bytes(base64.b64decode(encoded)))
        attachment = await attach(
            context.server,
            context.agent.account,
            context.agent.id,
            context.session_id,
            draft,
            name,
            media_type,
        )
    return attachments.info(attachment) | {"address": f"attachment:{attachment.id}"}
