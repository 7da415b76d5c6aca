"""Cuts a reply into messages that fit a platform's limit."""

import re
import unicodedata
from collections.abc import Iterator

_FENCE = re.compile(r"^[ \t]*(?P<marks>`{3,12}(?!`)|~{3,12}(?!~))(?P<info>[^`\n]*)$", re.MULTILINE)
_LONGEST_LANGUAGE = 20
_ROOM_TO_CLOSE = 13
_BREAKS = ("\n\n", "\n", ". ", "。", " ")
_JOINER = "\u200d"


def length(text: str) -> int:
    """In UTF-16 code units, which no platform's own count exceeds."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def split(text: str, limit: int) -> Iterator[str]:
    """No part is blank. A code block that spans two is closed in the first and opened again in the second."""
    text, start, reopening = text.strip(), 0, ""
    while start < len(text):
        room = limit - length(reopening)
        if len(text) - start <= room and length(text[start:]) <= room:
            end = len(text)
        else:
            end = start + _best_cut(text[start : start + room], room - _ROOM_TO_CLOSE)
        part = reopening + text[start:end]
        marks, language = _left_open(part)
        if text[start:end].strip():
            part = part.strip("\n").rstrip()
            yield f"{part}\n{marks}" if marks and end < len(text) else part
        start, reopening = end, marks and f"{marks}{language}\n"


def _best_cut(text: str, room: int) -> int:
    most = len(text.encode("utf-16-le", "replace")[: room * 2].decode("utf-16-le", "ignore"))
    for separator in _BREAKS:
        if (at := text.rfind(separator, most // 2, most)) >= 0:
            return at + len(separator)
    return next((at for at in range(most, most // 2, -1) if not _joined(text, at)), most)


def _joined(text: str, at: int) -> bool:
    """Whether the characters on each side of `at` are drawn as one, like a letter and its accent."""
    after = text[at : at + 1]
    if not after:
        return False
    skin_tone = "\U0001f3fb" <= after <= "\U0001f3ff"
    return _JOINER in (text[at - 1], after) or skin_tone or unicodedata.category(after).startswith("M")


def _left_open(text: str) -> tuple[str, str]:
    """The fence and language of a code block that the text does not close."""
    marks = language = ""
    for fence in _FENCE.finditer(text):
        info = fence["info"].strip()
        if not marks:
            marks, language = fence["marks"], info if len(info) <= _LONGEST_LANGUAGE else ""
        elif fence["marks"].startswith(marks) and not info:
            marks = language = ""
    return marks, language
