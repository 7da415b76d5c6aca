"""Reading what a model or a tool wrote, which can have any shape and any size."""

import json
from itertools import islice
from typing import Any, Self

from seed_agents.protocol.model import JsonMap

MAX_ITEMS = 200
"""Servers cut the lists of a large event to this too."""
_ENCODER = json.JSONEncoder(indent=2, ensure_ascii=False, default=repr)


class Fields:
    """A map whose missing or mistyped fields read as empty."""

    def __init__(self, value: Any) -> None:
        self.raw = value
        self._map: JsonMap = value if isinstance(value, dict) else {}

    def __contains__(self, name: str) -> bool:
        return name in self._map

    def get(self, name: str) -> Any:
        return self._map.get(name)

    def text(self, *names: str) -> str:
        """The first of these that holds any text."""
        return next((value for value in map(self.get, names) if isinstance(value, str) and value), "")

    def number(self, name: str) -> int | None:
        value = self.get(name)
        return value if type(value) is int else None

    def map(self, name: str) -> Self:
        return type(self)(self.get(name))

    def each(self, name: str) -> list[Self]:
        value = self.get(name)
        return list(map(type(self), value[:MAX_ITEMS])) if isinstance(value, list) else []


def as_text(value: Any, limit: int) -> str:
    """Text as it is and anything else as JSON. It stops just past `limit`, so a cut can be told."""
    if isinstance(value, str):
        return value[: limit + 1]
    pieces, length = [], 0
    for piece in _ENCODER.iterencode(value):
        pieces.append(piece)
        if (length := length + len(piece)) > limit:
            break
    return "".join(pieces)[: limit + 1]


def one_line(text: str, limit: int = 200) -> str:
    line = " ".join(text[: limit * 2].split())
    return f"{line[:limit]}…" if len(line) > limit else line


def in_brief(given: Any) -> str:
    if not isinstance(given, dict):
        return "" if given is None else as_text(given, 400)
    return ", ".join(f"{name}: {as_text(value, 400)}" for name, value in islice(given.items(), 6))
