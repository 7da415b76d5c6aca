"""Joins neighbouring events of a provider's stream that only add text to the same place.

An SDK spends tens to hundreds of microseconds on each event. Any other event passes through untouched.
"""

import re
from typing import Any, NamedTuple

from pydantic_core import from_json, to_json

_BLANK_LINE = re.compile(rb"(\n\r?\n)")
_EVENT = re.compile(rb"((?:event:[^\n]*\n)?data: ?)([^\n]+)")
_CHAT_TEXTS = ("content", "reasoning", "reasoning_content")
_ANTHROPIC_TEXTS = {"text_delta": "text", "thinking_delta": "thinking", "input_json_delta": "partial_json"}
_RESPONSES_TEXTS = {
    f"response.{kind}.delta" for kind in ("output_text", "reasoning_summary_text", "function_call_arguments")
}


class _Delta(NamedTuple):
    place: tuple[Any, ...]
    """What it adds to."""
    holder: dict[str, Any]
    key: str


def joined(burst: bytes) -> bytes:
    """`burst` may begin or end in the middle of an event."""
    *pieces, rest = _BLANK_LINE.split(burst)
    if len(pieces) < 4:
        return burst
    sent: list[bytes] = []
    events = [_parsed(event) for event in pieces[::2]]
    carried: list[str] = []
    for at, (opening, data, delta) in enumerate(events):
        following = events[at + 1][2] if at + 1 < len(events) else None
        if delta and following and delta.place == following.place:
            carried.append(delta.holder[delta.key])
        elif delta and carried:
            delta.holder[delta.key] = "".join(carried) + delta.holder[delta.key]
            sent += opening, to_json(data), pieces[2 * at + 1]
            carried = []
        else:
            sent += pieces[2 * at : 2 * at + 2]
    return b"".join([*sent, rest])


def _parsed(event: bytes) -> tuple[bytes, Any, _Delta | None]:
    try:
        opening, text = _EVENT.fullmatch(event).groups()  # type: ignore
        delta = _delta_in(data := from_json(text))
        return opening, data, delta if delta and isinstance(delta.holder[delta.key], str) else None
    except (AttributeError, LookupError, TypeError, ValueError):
        return b"", None, None


def _delta_in(data: dict[str, Any]) -> _Delta | None:
    if data.get("error"):
        return None
    if "choices" in data:
        [choice] = data["choices"]
        [key] = [key for key, value in choice["delta"].items() if value and key != "role"]
        plain = key in _CHAT_TEXTS and not (choice.get("finish_reason") or data.get("usage"))
        return _Delta((key,), choice["delta"], key) if plain else None
    if "candidates" in data:
        [candidate] = data["candidates"]
        [part] = candidate["content"]["parts"]
        plain = candidate.keys() <= {"content", "index"} and part.keys() <= {"text", "thought"}
        return _Delta((part.get("thought"),), part, "text") if plain else None
    if data["type"] == "content_block_delta":
        key = _ANTHROPIC_TEXTS[data["delta"]["type"]]
        return _Delta((key, data["index"]), data["delta"], key)
    if data["type"] in _RESPONSES_TEXTS:
        place = data["type"], data["item_id"], data.get("content_index"), data.get("summary_index")
        return _Delta(place, data, "delta")
    return None
