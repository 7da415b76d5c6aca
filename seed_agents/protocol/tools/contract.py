"""What is known about a tool, and shorthand for its schema."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

from seed_agents.protocol.model import JsonMap

ToolKind = Literal["read", "write", "search", "execute", "delegate", "other"]


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    label: str
    """For people."""
    description: str
    """For the model, which may be small and reads it every turn."""
    input: JsonMap
    """A JSON Schema."""
    _: KW_ONLY
    icon: str = "wrench"
    """A Lucide name."""
    kind: ToolKind = "other"
    """Decides the colour of its rows."""
    summary: str = ""
    """One line, for lists of callables."""
    grant: str | None = None
    """What an agent must be granted to call it."""
    output: JsonMap | None = None

    def contract(self) -> JsonMap:
        promised = {"output": self.output} if self.output else {}
        return {"name": self.name, "description": self.description, "input": self.input, **promised}


def object_of(*required: str, **properties: JsonMap) -> JsonMap:
    schema = {"type": "object", "properties": properties, "additionalProperties": False}
    return schema | ({"required": list(required)} if required else {})


def field(kind: str, description: str, **keywords: Any) -> JsonMap:
    return {"type": kind, "description": description, **keywords}
