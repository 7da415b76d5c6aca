"""Reads a JSON object as people paste it: out of a file, a chat reply or a word processor."""

import json
import math
import re
from typing import Any

from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.model import JsonMap

_FENCE = re.compile(
    r"^[ \t]*(```|~~~)[`~]*(?:json5|jsonc|json|javascript|js)?|(?<![`~])(```|~~~)[`~]*[ \t]*$", re.I
)
_STRING_OR_ODD_SPACE = re.compile(r'("(?:[^"\\\n]|\\.)*+"?)|[\ufeff\u200b\xa0\u2000-\u200a\u202f\u3000]')
_CAUSES = (
    (r"[“”„‘’]", 'it has a curly quote. Use straight double quotes (")'),
    (r"'", 'it has a single quote. JSON uses double quotes (")'),
    (r"//|/\*|#", "it has a comment, which JSON does not allow"),
    (r"(True|False|None)\b", "JSON writes true, false and null in lower case"),
    (r"[A-Za-z_$][\w$]*\s*:", "a field's name needs double quotes around it"),
    (r"$", "it ends too soon. A closing } or ] is missing"),
)


def parse_object(pasted: str, what: str) -> JsonMap | None:
    """None if it is blank. `Malformed` names the line, counted as in the field it was typed in."""
    lines = re.split(r"\r\n|\r|\n", _STRING_OR_ODD_SPACE.sub(lambda found: found[1] or " ", pasted))
    filled = [at for at, line in enumerate(lines) if line.strip()]
    for at in {*filled[:1], *filled[-1:]}:
        lines[at] = _FENCE.sub("", lines[at])
    if not (text := "\n".join(lines).rstrip()):
        return None
    try:
        value = json.loads(text, object_pairs_hook=_unique, parse_constant=_finite, parse_float=_finite)
    except json.JSONDecodeError as error:
        at, cause = _diagnosis(text, error)
        line = text.count("\n", 0, at) + 1
        raise Malformed(f"{what}, line {line}: {cause}.") from None
    except (ValueError, RecursionError) as error:
        cause = error if isinstance(error, Malformed) else "it is nested too deeply, or a number is too long"
        raise Malformed(f"{what}: {cause}.") from None
    if not isinstance(value, dict):
        raise Malformed(f"{what} must be a JSON object, which starts with {{.")
    return value


def _diagnosis(text: str, error: json.JSONDecodeError) -> tuple[int, str]:
    before, rest = text[: error.pos].rstrip(), text[error.pos :]
    # Python 3.13 points at the comma, and earlier versions at the bracket after it.
    if re.match(r",\s*[}\]]", rest) or (before.endswith(",") and rest.startswith(("}", "]"))):
        return error.pos if rest.startswith(",") else len(
            before
        ) - 1, "remove the comma before the closing bracket"
    if error.msg.startswith(("Invalid control", "Unterminated")):
        return error.pos, 'a string is not closed. End it with a straight double quote (")'
    for pattern, cause in _CAUSES:
        if re.match(pattern, rest):
            return error.pos, cause
    if "','" in error.msg:
        return len(before) - 1, "a comma or a closing bracket is missing after it"
    return error.pos, f"“{rest.splitlines()[0][:20]}” does not belong there"


def _unique(pairs: list[tuple[str, Any]]) -> JsonMap:
    fields: JsonMap = {}
    for name, value in pairs:
        if name in fields:
            raise Malformed(f"the field “{name[:60]}” is there twice")
        fields[name] = value
    return fields


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise Malformed(f"{text[:20]} is not a number that JSON has")
    return number
