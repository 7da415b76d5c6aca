"""The query language, compiled to the filters that `QueryDocuments` takes.

query = all ("OR" all)*        all = one ("AND"? one)*        one = "NOT" one | "(" query ")" | term
"""

import re

from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.ids import HmId, is_account_id
from seed_agents.protocol.model import JsonMap

MAX_NESTING = 16
OPERATORS = {
    "=": "EQUAL",
    "!=": "NOT_EQUAL",
    "<": "LESS_THAN",
    "<=": "LESS_THAN_OR_EQUAL",
    ">": "GREATER_THAN",
    ">=": "GREATER_THAN_OR_EQUAL",
}

_QUOTED = r'"(?:[^"\\]|\\.)*"|“[^”]*”|\'[^\']*\''
_TERM = re.compile(
    rf'\s*(?P<key>{_QUOTED}|[^\s=!<>:^()"]+)\s*(?P<operator>[!<>=]?=|[<>:^])\s*'
    rf"(?P<value>{_QUOTED}|[^\s()\"“'=<>][^\s()]*)",
    re.DOTALL,
)
# A word that an operator follows is a key, even if it is "not".
_SIGN = re.compile(r"\s*(?P<sign>[()]|(?:AND|OR|NOT)(?=[\s(]|$)(?!\s*[=!<>:^]))", re.IGNORECASE)
_INTEGER = re.compile(r"-?(?:0|[1-9][0-9]{0,17})")


def compile_query(text: str) -> JsonMap:
    """Raises `Malformed`, saying where the query stops making sense."""
    parser = _Parser(text.strip().removeprefix("\ufeff"))
    compiled = parser.any_of(0)
    if parser.rest:
        raise parser.expected("the end of the query")
    return compiled


class _Parser:
    def __init__(self, text: str) -> None:
        self._text, self._at = text, 0

    @property
    def rest(self) -> str:
        return self._text[self._at :].strip()[:40]

    def expected(self, what: str) -> Malformed:
        return Malformed(f"Expected {what} {f'at “{self.rest}”' if self.rest else 'at the end'}.")

    def any_of(self, depth: int) -> JsonMap:
        found = [self._all_of(depth)]
        while self._take("OR"):
            found.append(self._all_of(depth))
        return joined("or", found)

    def _all_of(self, depth: int) -> JsonMap:
        found = [self._one(depth)]
        while self._take("AND") or (self.rest and self._sign() not in ("OR", ")")):
            found.append(self._one(depth))
        return joined("and", found)

    def _one(self, depth: int) -> JsonMap:
        if depth > MAX_NESTING:
            raise Malformed(f"The query is nested more than {MAX_NESTING} levels deep.")
        if self._take("NOT"):
            return {"not": {"filter": self._one(depth + 1)}}
        if self._take("("):
            inner = self.any_of(depth + 1)
            if not self._take(")"):
                raise self.expected("a closing bracket")
            return inner
        if (term := _TERM.match(self._text, self._at)) is None:
            raise self.expected('a condition such as status=done or name:"two words"')
        self._at = term.end()
        return _term(term["key"], term["operator"].replace("==", "="), term["value"])

    def _sign(self) -> str:
        found = _SIGN.match(self._text, self._at)
        return found["sign"].upper() if found else ""

    def _take(self, sign: str) -> bool:
        found = _SIGN.match(self._text, self._at)
        if found is None or found["sign"].upper() != sign:
            return False
        self._at = found.end()
        return True


def joined(kind: str, filters: list[JsonMap]) -> JsonMap:
    return filters[0] if len(filters) == 1 else {kind: {"filters": filters}}


def _term(key: str, operator: str, value: str) -> JsonMap:
    text = _unquoted(value)
    match key.lower(), operator:
        case "has", ":":
            return {"exists": {"key": text}}
        case "missing", ":":
            return {"missing": {"key": text}}
        case "in", ":":
            return _within(text)
        case "path", ":":
            return {"pathMatch": {"path": HmId.at("", text.rstrip("*")).path, "prefix": text.endswith("*")}}
        case _, ":" | "^":
            return {"stringMatch": {"key": _unquoted(key), "value": text, "prefix": operator == "^"}}
    return {"comparison": {"key": _unquoted(key), "operator": OPERATORS[operator], "value": _typed(value)}}


def _within(place: str) -> JsonMap:
    found = HmId(place) if is_account_id(place) else HmId.find(place)
    if found is None or found.names_a_domain:
        raise Malformed("in: takes an account id, or an address that starts with hm://z6Mk.")
    if not found.steps:
        return {"spaceMatch": {"space": found.account}}
    return {"urlMatch": {"url": f"hm://{found.account}{found.path}", "prefix": True}}


def _typed(value: str) -> JsonMap:
    if value.lower() in ("true", "false"):
        return {"boolValue": value.lower() == "true"}
    # Protobuf's JSON has 64-bit integers as text.
    return {"intValue": value} if _INTEGER.fullmatch(value) else {"stringValue": _unquoted(value)}


def _unquoted(text: str) -> str:
    if not re.fullmatch(_QUOTED, text, re.DOTALL):
        return text
    return re.sub(r'\\(["\\])', r"\1", text[1:-1]) if text[0] == '"' else text[1:-1]
