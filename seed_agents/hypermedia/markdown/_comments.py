"""The comments in which markdown carries a block's id, and a type that it has no syntax for."""

import json
import re
from dataclasses import dataclass, field

from seed_agents.protocol.blocks import Block
from seed_agents.protocol.model import JsonMap

_HAS_SYNTAX = {"Paragraph", "Heading", "Code", "Math", "Image", "Table", "TableRow"}
_NAME = r"[^\s<>|`]+"
_COMMENT = re.compile(rf"<!--(?: *id: ?({_NAME}))?(?: +type:({_NAME}))?(?: +attrs:(\{{.*\}}))? *-->")
_COLUMN = re.compile(rf"<!-- *col: ?({_NAME}) *-->")
_WOULD_END_IT = re.compile("[<>|`]")


@dataclass(frozen=True)
class Comment:
    id: str = ""
    type: str = ""
    attributes: JsonMap = field(default_factory=dict)


def comment_on(block: Block, *, ids: bool) -> str:
    """Without ids only an embed has one, as it would otherwise be read as a mention."""
    if not ids and not (block.type == "Embed" and block.link):
        return ""
    parts = [f"id:{block.id}"] if ids and re.fullmatch(_NAME, block.id) else []
    if block.type not in _HAS_SYNTAX and re.fullmatch(_NAME, block.type):
        parts.append(f"type:{block.type}")
        shown = {
            name: value
            for name, value in block.attributes.items()
            if value not in (None, "") and (name not in ("childrenType", "name") if ids else name == "view")
        }
        if shown:
            text = json.dumps(shown, separators=(",", ":"), ensure_ascii=False, default=str)
            parts.append("attrs:" + _WOULD_END_IT.sub(lambda found: f"\\u{ord(found[0]):04x}", text))
    return f"<!-- {' '.join(parts)} -->" if parts else ""


def column_comment(column: Block) -> str:
    return f"<!-- col:{column.id} -->" if re.fullmatch(_NAME, column.id) else ""


def split_comment(source: str) -> tuple[str, Comment | None]:
    """The text before a final comment, and what that says."""
    rest, found = _split(source, _COMMENT)
    if not found or not (found[1] or found[2]):
        return source, None
    try:
        attributes = json.loads(found[3] or "{}")
    except (ValueError, RecursionError):
        return source, None
    return rest, Comment(found[1] or "", found[2] or "", attributes)


def split_column_comment(source: str) -> tuple[str, Comment | None]:
    rest, found = _split(source, _COLUMN)
    return (rest, Comment(found[1])) if found else (source, None)


def _split(source: str, pattern: re.Pattern[str]) -> tuple[str, re.Match[str] | None]:
    start = max(source.rfind("<!--"), 0)
    return source[:start].rstrip(), pattern.fullmatch(source.rstrip(), start)
