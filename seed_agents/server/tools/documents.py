"""What a custom tool's document must be, whether a person or the agent wrote it."""

import re

from seed_agents.protocol.errors import Malformed, Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.records import ToolDocument
from seed_agents.protocol.tools import TOOLS, grants_of
from seed_agents.server.sandbox.job import Runtime
from seed_agents.server.store.rows import present
from seed_agents.server.tools.schemas import check_schema

RUNTIMES: dict[str, Runtime] = {"python": "python", "typescript": "ts"}
LONGEST_SUMMARY = 140

_NAME = re.compile(r"[a-z][a-z0-9_-]{1,63}")
# OpenAI and Anthropic refuse a request in which a tool's schema starts with one of these.
_ONLY_IN_FIELDS = ("anyOf", "oneOf", "allOf", "not", "enum", "const")


def checked(tool: ToolDocument) -> JsonMap:
    """The document as it is stored. Raises `Refusal`, and may take a moment."""
    name, description = tool.name.strip(), tool.description.strip()
    if not _NAME.fullmatch(name):
        raise Refusal(
            "A tool's name has 2 to 64 lower-case letters, digits, _ or -, and starts with a letter."
        )
    refuse_built_in(name)
    for part, text, kibibytes in (("description", description, 16), ("source", tool.source or "", 256)):
        if not text.strip() or len(text.encode()) > kibibytes * 1024:
            raise Refusal(f"A tool needs a {part}, of at most {kibibytes} KiB.")
    _check_input(tool.input)
    _check("output", tool.output or {})
    summary = (tool.summary or "").strip() or description.splitlines()[0]
    return present(
        name=name,
        summary=" ".join(summary.split())[:LONGEST_SUMMARY],
        description=description,
        input=tool.input,
        output=tool.output,
        source=tool.source,
        runtime=_runtime(tool.runtime),
    )


def refuse_built_in(name: str) -> None:
    # In a list of tools, a grant's name, old or new, would mean the grant.
    if name in TOOLS or grants_of([name]):
        raise Refusal(f"“{name}” is built in, so it cannot be a custom tool's name, be edited or be deleted.")


def _runtime(given: str | None) -> str:
    for name, short_name in RUNTIMES.items():
        if (given or "").strip().lower() in (name, short_name):
            return name
    raise Refusal(f"The runtime must be {' or '.join(RUNTIMES)}.")


def _check_input(schema: JsonMap) -> None:
    _check("input", schema)
    if schema.get("type", "object") != "object":
        raise Refusal('The input schema must have "type": "object".')
    if keyword := next((keyword for keyword in _ONLY_IN_FIELDS if keyword in schema), None):
        raise Refusal(f"The input schema can use {keyword} in its properties, but not at the top.")


def _check(which: str, schema: JsonMap) -> None:
    try:
        check_schema(schema)
    except Malformed as fault:
        raise Refusal(f"The {which} schema cannot be used: {fault}") from None
