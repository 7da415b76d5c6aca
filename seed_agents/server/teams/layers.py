"""What one settings file says, and where it is wrong if it is."""

import json
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Annotated, Any

from pydantic import BaseModel, Field, StringConstraints, ValidationError, model_validator

from seed_agents.protocol.errors import Malformed, Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.pasted_json import parse_object

_Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=600, pattern=r"^[^\x00]*$")]
_TOKEN = re.compile(r'("(?:[^"\\\n]|\\.)*+")(\s*:)?|[{}\[\]\n]')
_EXPECTED = {"list": "a list in square brackets", "dict": "an object", "model": "an object"}


class BrokenSettings(Refusal):
    def __init__(self, message: str) -> None:
        super().__init__(message, 409)


class _Section(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _read_null_as_absent(cls, data: Any) -> Any:
        return (
            {key: value for key, value in data.items() if value is not None} if type(data) is dict else data
        )


class _Profile(_Section):
    provider: _Text
    model: _Text
    reasoning_level: _Text | None = Field(default=None, alias="reasoningLevel")


class _Models(_Section):
    default: _Text | None = None
    profiles: dict[_Text, _Profile] = {}
    agents: dict[_Text, _Text | None] = {}


class _Agents(_Section):
    models: dict[_Text, _Text | None] = {}
    teams: dict[_Text, list[_Text]] = {}
    active_team: _Text | None = Field(default=None, alias="activeTeam")
    default_team: _Text | None = None


class _File(_Section):
    models: _Models = _Models()
    agents: _Agents = _Agents()


@dataclass(frozen=True)
class Layer:
    """Names are folded. Layers are shared between readers, so none may be changed."""

    source: str
    raw: JsonMap = field(default_factory=dict)
    profiles: dict[str, JsonMap] = field(default_factory=dict)
    default: str | None = None
    assignments: dict[str, str] = field(default_factory=dict)
    teams: dict[str, list[str]] = field(default_factory=dict)
    active_team: str | None = None
    default_team: str | None = None
    problem: str | None = None
    """If set, the file is broken and the rest is empty."""


def folded(name: str) -> str:
    """A name as it is compared: letter case and spacing do not count."""
    return "-".join(unicodedata.normalize("NFKC", name).casefold().split())


@lru_cache(256)
def layer_of(data: bytes, source: str, label: str) -> Layer:
    try:
        raw, file = parse(data, label)
    except BrokenSettings as broken:
        return Layer(source, problem=broken.message)
    models, agents = file.models, file.agents
    return Layer(
        source,
        raw,
        {
            folded(name): each.model_dump(by_alias=True, exclude_none=True)
            for name, each in models.profiles.items()
        },
        models.default or None,
        {folded(name): model for name, model in (agents.models | models.agents).items() if model},
        {folded(name): [folded(each) for each in members if each] for name, members in agents.teams.items()},
        folded(agents.active_team or "") or None,
        folded(agents.default_team or "") or None,
    )


def parse(data: bytes, label: str) -> tuple[JsonMap, _File]:
    try:
        text = re.sub(r"\r\n?", "\n", data.decode(json.detect_encoding(data)))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BrokenSettings(f"{label}, line {line}: it is not UTF-8. Save it as that.") from None
    try:
        raw = parse_object(text, label) or {}
        return raw, _File.model_validate(raw)
    except ValidationError as error:
        raise BrokenSettings(f"{label}, {_wrong_shape(text, error)}.") from None
    except Malformed as problem:
        cause = str(problem).removeprefix(label)
        if not cause.startswith(", line"):
            cause = f", line {_line_of_fault(text)}: {cause.removeprefix(':').strip()}"
        raise BrokenSettings(label + cause) from None


def _wrong_shape(text: str, error: ValidationError) -> str:
    first = error.errors()[0]
    path = tuple(step for step in first["loc"] if isinstance(step, str))
    lines = dict(_keys(text))
    line = next((lines[path[:end]] for end in range(len(path), 0, -1) if path[:end] in lines), 1)
    place = ".".join(map(str, first["loc"]))[:200]
    if first["type"] == "missing":
        return f"line {line}: {place} is missing"
    expected = _EXPECTED.get(first["type"].removesuffix("_type"), "a short text in double quotes")
    return f"line {line}: {place} must be {expected}"


def _line_of_fault(text: str) -> int:
    """For faults that the JSON parser gives no place for: a repeated key, or a number that JSON lacks."""
    seen: set[tuple[str | int, ...]] = set()
    for path, line in _keys(text):
        if path in seen:
            return line
        seen.add(path)
    number = re.search(r"[:,\[]\s*-?(NaN|Infinity|[\d.]+[eE]\+?\d{3}|\d{4000})", text)
    return text.count("\n", 0, number.end()) + 1 if number else 1


def _keys(text: str) -> Iterator[tuple[tuple[str | int, ...], int]]:
    """The path and line of each key. An object in a list is told from its siblings by its offset."""
    path: list[str | int] = []
    line = 1
    for token in _TOKEN.finditer(text):
        if token[0] in "{[":
            if len(path) > 100:
                return
            if path and isinstance(path[-1], int):
                path[-1] = token.start()
            path.append(0)
        elif token[0] in "}]":
            del path[-1:]
        elif token[2] and path:
            path[-1] = token[1][1:-1]
            yield tuple(path), line
        line += token[0].count("\n")
