"""A server's tools as they are stored, and the names by which models call them."""

import re
from collections.abc import Container, Iterable
from hashlib import sha256
from itertools import count
from typing import Any

from seed_agents.protocol import cbor
from seed_agents.protocol.model import JsonMap
from seed_agents.server.store.rows import present
from seed_agents.server.tools.schemas import LARGEST_BYTES
from seed_agents.server.tools.validation import can_be_logged

LONGEST_NAME = 64
LONGEST_DESCRIPTION = 16 * 1024


def mended(tool: JsonMap) -> JsonMap:
    """The SDK refuses a whole list over one schema that lacks `type`, and servers do send such."""
    description = tool.get("description") or tool.get("title")
    return present(
        name=tool["name"],
        description=description.strip()[:LONGEST_DESCRIPTION] if isinstance(description, str) else None,
        inputSchema=_of_object(tool.get("inputSchema")) or {"type": "object", "properties": {}},
        outputSchema=_of_object(tool.get("outputSchema")),
    )


def _of_object(schema: Any) -> JsonMap | None:
    if not isinstance(schema, dict) or schema.get("type", "object") not in ("object", ["object"]):
        return None
    if not can_be_logged(schema) or len(cbor.encode(schema)) > LARGEST_BYTES:
        return None
    properties, required = schema.get("properties"), schema.get("required")
    fields = properties.items() if isinstance(properties, dict) else ()
    names = [name for name in required if isinstance(name, str)] if isinstance(required, list) else []
    return {key: value for key, value in schema.items() if key not in ("$schema", "required")} | present(
        type="object",
        properties={name: field if isinstance(field, dict) else {} for name, field in fields},
        required=names or None,
    )


def function_names(server: str, tools: Iterable[str], taken: Container[str] = ()) -> dict[str, str]:
    """By each tool's own name, one that every provider takes and that no other tool has.

    A name that must be changed gets a digest of the original, so it stays put as other tools come and go.
    """
    # Gemini wants a letter or _ first.
    prefix = f"_{server}__" if server[0].isdigit() else f"{server}__"
    # Otherwise `a__b` + `c` and `a` + `b__c` would meet.
    splits_one_way = "__" not in f"{server}_"
    names = {tool: prefix + tool for tool in tools}
    kept = {name for name in names.values() if splits_one_way and _is_valid(name) and name not in taken}
    used = set(kept)
    for tool in sorted(tool for tool, name in names.items() if name not in kept):
        stem = re.sub(r"[^A-Za-z0-9_-]+", "_", names[tool])[: LONGEST_NAME - 9]
        digests = (sha256(f"{server}/{tool}/{attempt}".encode()).hexdigest()[:8] for attempt in count())
        candidates = (f"{stem}_{digest}" for digest in digests)
        names[tool] = next(name for name in candidates if name not in used and name not in taken)
        used.add(names[tool])
    return names


def _is_valid(name: str) -> bool:
    return bool(re.fullmatch(rf"[A-Za-z0-9_-]{{1,{LONGEST_NAME}}}", name))
