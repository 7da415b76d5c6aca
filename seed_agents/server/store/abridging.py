"""The shorter form in which a large event or journal entry is listed and broadcast."""

from itertools import islice
from typing import Any

from seed_agents.protocol import cbor
from seed_agents.protocol.model import JsonMap

TRUNCATE_FROM_BYTES = 64 * 1024
LONGEST_STRING = 16_384
LONGEST_LIST = 200
FREE_FORM = ("input", "output")
LARGEST_FREE_FORM = 256 * 1024
_EVER_TIGHTER = ((LONGEST_STRING, LONGEST_LIST, cbor.MAX_DEPTH), (1024, 50, 8), (256, 20, 4), (128, 20, 2))


def abridge(record: JsonMap) -> JsonMap | None:
    shorter = _cut(record)
    return None if shorter == record else shorter | {"truncated": True}


def _cut(value: Any) -> Any:
    match value:
        case str():
            return value[:LONGEST_STRING]
        case list():
            return [_cut(item) for item in value[:LONGEST_LIST]]
        case dict():
            return {key: _fit(item) if key in FREE_FORM else _cut(item) for key, item in value.items()}
        case _:
            return value


def _fit(value: Any) -> Any:
    """A tool's data can be large with no long string or list in it, so it is cut harder until it fits."""
    for limits in _EVER_TIGHTER:
        value = _prune(value, *limits)
        if len(cbor.encode(value)) <= LARGEST_FREE_FORM:
            break
    return value


def _prune(value: Any, characters: int, items: int, levels: int) -> Any:
    match value:
        case str() | bytes():
            return value[:characters]
        case list():
            return [_prune(item, characters, items, levels - 1) for item in value[: items if levels else 0]]
        case dict():
            kept = islice(value.items(), items if levels else 0)
            return {key[:characters]: _prune(item, characters, items, levels - 1) for key, item in kept}
        case _:
            return value
