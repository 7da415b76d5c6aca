"""The one registry of tools, for the model's descriptions, the server's checks and the tool rows."""

from dataclasses import dataclass

from seed_agents.protocol.model import JsonMap


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    label: str
    """For people."""
    description: str
    """For the model."""
    input: JsonMap
    """A JSON Schema."""


def _object(*required: str, **properties: JsonMap) -> JsonMap:
    schema = {"type": "object", "properties": properties, "additionalProperties": False}
    return schema | ({"required": list(required)} if required else {})


def _field(kind: str, description: str, **limits: int) -> JsonMap:
    return {"type": kind, "description": description, **limits}


READ = Tool(
    "read",
    "Read",
    "Look something up by its address. `~/memory/<path>` gives the text of one of your files, or the entries "
    "of a folder; start with `~/memory/`. `~/self` gives your own settings. A long result comes in pages: if "
    "it has `nextOffset`, pass that as `options.offset` for the next one.",
    _object(
        "address",
        address=_field("string", "For example ~/memory/notes.md", maxLength=2048),
        options=_object(offset=_field("integer", "Where to continue a long result.", minimum=0)),
    ),
)

WRITE = Tool(
    "write",
    "Write",
    "Save a text file at `~/memory/<path>`, creating folders as needed. The content replaces the whole file, "
    "so read it first if you mean to add to it.",
    _object(
        "address",
        address=_field("string", "For example ~/memory/people/preferences.md", maxLength=2048),
        content=_field("string", "The file's complete new text."),
        options=_object(delete=_field("boolean", "Remove the file or folder instead.")),
    ),
)

STATUS = Tool(
    "status",
    "Status",
    "Change how this chat appears in lists. Chats are named automatically, so use this only when the subject "
    "has changed, or to say how a long task stands.",
    _object(
        title=_field("string", "A few words."),
        description=_field("string", "A sentence or two on where things stand.", maxLength=1024),
    ),
)

TOOLS = {tool.name: tool for tool in (READ, WRITE, STATUS)}
