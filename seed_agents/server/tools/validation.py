"""Checks arguments against schemas that we wrote, and words the problems for a model."""

from itertools import islice
from typing import Any

from jsonschema import Draft202012Validator

from seed_agents.protocol import cbor
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.tools import Tool
from seed_agents.server.tools.context import ToolError

MOST_PROBLEMS = 5
LONGEST_PROBLEM = 300
DEEPEST_VALUE = 64


def can_be_logged(value: Any) -> bool:
    """Whether the wire can carry it, with room for whatever it is sent inside."""
    for _ in range(cbor.MAX_DEPTH - DEEPEST_VALUE):
        value = [value]
    try:
        cbor.encode(value)
    except ValueError:
        return False
    return True


def problems(schema: JsonMap, value: Any) -> list[str]:
    errors = islice(Draft202012Validator(schema).iter_errors(value), MOST_PROBLEMS)
    # A message quotes the value first and gives the reason last.
    return [f"{error.json_path}: {error.message[-LONGEST_PROBLEM:]}" for error in errors]


def as_object(name: str, arguments: Any) -> JsonMap:
    if not isinstance(arguments, dict):
        raise ToolError(f"The arguments were not a valid JSON object. Call {name} again with one.")
    return arguments


def check_arguments(tool: Tool, arguments: Any) -> JsonMap:
    """The arguments, tidied. Raises `ToolError`."""
    arguments = tidied(tool.input, as_object(tool.name, arguments))
    if found := problems(tool.input, arguments):
        raise ToolError(f"Invalid arguments at {'; '.join(found)}")
    return arguments


def tidied(schema: JsonMap, value: Any) -> Any:
    """Models send null for a field that they mean to leave out, and 2.0 for 2."""
    if isinstance(value, float) and value.is_integer() and schema.get("type") == "integer":
        return int(value)
    if not isinstance(value, dict) or not (fields := schema.get("properties")):
        return value
    return {name: tidied(fields.get(name, {}), item) for name, item in value.items() if item is not None}
