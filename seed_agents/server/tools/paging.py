"""Long results come in pages that a model is shown whole."""

import codecs
import json
from collections.abc import Sequence
from contextvars import ContextVar
from typing import Any, BinaryIO

from seed_agents.protocol.model import JsonMap, json_text
from seed_agents.server.store.rows import present

PAGE_CHARACTERS = 16_000
"""Counted as JSON, in which a character can take six."""
page_characters = ContextVar("page_characters", default=PAGE_CHARACTERS)
"""A script's calls raise it: code that took the first page for the whole file would lose the rest."""

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def page_of_text(key: str, text: str, offset: int) -> JsonMap:
    page = _fit(text[offset : offset + page_characters.get()])
    end = offset + len(page)
    return {key: page} | present(nextOffset=end if end < len(text) else None)


def page_of_items(key: str, items: Sequence[Any], offset: int) -> JsonMap:
    end, room = offset, page_characters.get()
    while end < len(items) and ((room := room - len(json_text(items[end])) - 1) > 0 or end == offset):
        end += 1
    return {key: list(items[offset:end])} | present(nextOffset=end if end < len(items) else None)


def page_of_file(file: BinaryIO, size: int, offset: int) -> JsonMap | None:
    """None if it is not text. Offsets are in bytes, so a page deep in a large file costs no more."""
    start = file.read(3)
    mark = next((mark for mark in _MARKS if start.startswith(mark)), b"")
    encoding = _MARKS.get(mark, "utf-8")
    file.seek(offset := max(offset, len(mark)))
    data = file.read(page_characters.get())
    if encoding == "utf-8" and b"\0" in data:
        return None
    # Bytes that do not decode are kept for now, so that the page's length in bytes can be counted.
    errors = "surrogateescape" if encoding == "utf-8" else "replace"
    text = codecs.getincrementaldecoder(encoding)(errors).decode(data, final=offset + len(data) >= size)
    taken = _fit(text).encode(encoding, errors)
    end = offset + len(taken)
    content = taken.decode(encoding, "replace")
    return {"content": content} | present(nextOffset=end if taken and end < size else None)


def _fit(text: str) -> str:
    while len(json.dumps(text, ensure_ascii=False)) > page_characters.get() + len('""'):
        text = text[: len(text) * 15 // 16]
    return text
