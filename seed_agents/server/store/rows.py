"""Between rows and the wire."""

from collections.abc import Callable
from typing import Any

from pydantic.alias_generators import to_camel
from sqlalchemy import Row, Table

from seed_agents.protocol.model import JsonMap, WireModel

MAX_SEQ = 2**31 - 1


def wire_form(table: Table, model: type[WireModel]) -> Callable[[Row], JsonMap]:
    """A function from a row of `table` to the columns that `model` declares, without building a model."""
    shared = [(at, to_camel(name)) for at, name in enumerate(table.c.keys()) if name in model.model_fields]
    return lambda row: {name: value for at, name in shared if (value := row[at]) is not None}


def present(**fields: Any) -> JsonMap:
    """The wire omits what is absent."""
    return {name: value for name, value in fields.items() if value is not None}


def clamp(number: int, highest: int = MAX_SEQ) -> int:
    """Fits a client's number into a column, which holds less than the wire does."""
    return max(0, min(number, highest))
