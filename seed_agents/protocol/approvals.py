"""Calls that wait for a person's approval, and how one is shown to them."""

import json
import re
from typing import Any, Literal

from seed_agents.protocol.model import WireModel

PUBLISHING = "publish"
WRITING_TRIGGERS = "write:triggers"
WRITING_TOOLS = "write:tools"
ANY_MCP_TOOL = "mcp:*"
ASKED_IN_CHANNELS = frozenset({"execute", PUBLISHING, WRITING_TRIGGERS, WRITING_TOOLS, ANY_MCP_TOOL})

_NOT_PLAIN = re.compile(r"[^\n\t -~]")
# Unicode counts these as letters, marks or symbols, yet they draw nothing.
_BLANK = re.compile(
    r"[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)


class AskFirst(WireModel):
    """It is kept beside the definition, which a client replaces whole."""

    tools: list[str] = []
    """Names of tools, names made by `mcp_name`, and any of `ASKED_IN_CHANNELS`."""
    in_channels: bool = True
    """Whether a turn that came from a chat channel also asks for all of `ASKED_IN_CHANNELS`."""


class PendingApproval(WireModel):
    id: str
    tool: str
    input: Any = None
    expires_at: int | None = None


class Decision(WireModel):
    status: Literal["approved", "denied"] | str
    by: str | None = None
    """An account's id, or a platform and a user's id there. Absent if nobody answered."""
    at: int | None = None


def mcp_name(server: str, remote_name: str) -> str:
    """Unlike the name that a model calls the tool by, it does not depend on the agent's other tools."""
    return f"mcp:{server}/{remote_name}"


def visible(text: str) -> str:
    """Spells out whatever draws nothing, passes for a space or a line break, or reorders its neighbours."""

    def shown(found: re.Match[str]) -> str:
        character = found[0]
        return character if character.isprintable() and not _BLANK.match(character) else _spelled(character)

    return _NOT_PLAIN.sub(shown, text)


def fields_of(arguments: Any) -> list[tuple[str, str]]:
    """The whole input as names and values. Text is as it would be used, and anything else is JSON."""
    named = arguments if isinstance(arguments, dict) else {"input": arguments}
    return [(_one_line(name), visible(_written(value))) for name, value in named.items()]


def as_text(tool: str, arguments: Any) -> str:
    """Each line of a longer value is marked, so that none can pass for another field."""
    lines = [_one_line(tool)]
    for name, value in fields_of(arguments):
        rows = value.split("\n")
        lines += [f"{name}:", *(f"│ {row}" for row in rows)] if rows[1:] else [f"{name}: {value}"]
    return "\n".join(lines)


def _written(value: Any) -> str:
    if isinstance(value, str) and value.strip():
        return value
    return json.dumps(value, ensure_ascii=False, indent=2, default=repr)


def _one_line(name: str) -> str:
    return visible(name).replace("\n", _spelled("\n"))


def _spelled(character: str) -> str:
    return f"⟨U+{ord(character):04X}⟩"
