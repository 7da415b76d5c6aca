"""`$event` and `$event.<path>` in a tool's input. Only whole strings are replaced, and only once."""

from typing import Any

from seed_agents.protocol import cbor
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.server.tools.validation import can_be_logged

LARGEST_MIB = 1


def substituted(template: Any, event: JsonMap) -> Any:
    """A path that the event lacks gives null, and as a field of an object is left out."""
    room = LARGEST_MIB << 20

    def fill(value: Any) -> Any:
        nonlocal room
        match value:
            case str() if f"{value}.".startswith("$event."):
                found = _at(event, value.split(".")[1:])
                if (room := room - len(cbor.encode(found))) < 0:
                    raise Refusal(f"With the event filled in, the input is larger than {LARGEST_MIB} MiB.")
                return found
            case list():
                return [fill(item) for item in value]
            case dict():
                filled = {name: fill(item) for name, item in value.items()}
                return {
                    name: item for name, item in filled.items() if item is not None or value[name] is None
                }
            case _:
                return value

    if not can_be_logged(filled := fill(template)):
        raise Refusal("With the event filled in, the input is nested too deeply.")
    return filled


def _at(value: Any, path: list[str]) -> Any:
    for step in path:
        if isinstance(value, list):
            value = {str(index): item for index, item in enumerate(value)}
        value = value.get(step) if isinstance(value, dict) else None
    return value
