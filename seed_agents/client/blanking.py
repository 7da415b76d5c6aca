"""Blanks out the credentials that people and models write into prompts, code and notes."""

import re
from typing import Any

_SECRET_NAME = (
    r"[\w-]{0,40}(?:key|token|secret|password|passwd|pwd|auth|authorization|signature|sig|credentials?|jwt)"
)
# Braces and dollars are left out, so that code which fills in a value stays as it is.
_VALUE = r"[\w.~%+/=!*@:-]"
_CREDENTIALS = re.compile(
    "|".join(
        (
            r"(?<=://)([^\s/?#\"'<>{}`]{1,2000})@",
            rf"[?&;#](?i:{_SECRET_NAME}|code|pass)=({_VALUE}+)",
            # Seed's and Discord's webhooks, Slack's, and Telegram's bots.
            r"/webhooks/[\w-]{1,100}/([\w-]{16,})",
            r"hooks\.slack\.com/\w{1,20}/([\w/]+)",
            r"/bot(\d{1,20}:[\w-]{20,})",
            r"\b(?:[Bb]earer|Basic) (?=[\w.~+/=-]{0,200}[\d=])([\w.~+/=-]{16,})",
            r"(?<![\w-])((?:sk-|sk_live_|xox[abprs]-|xapp-|gh[pousr]_|github_pat_|glpat-|AIza|AKIA)[\w-]{16,})",
            rf"(?<![\w-])(?i:{_SECRET_NAME})[\"']? ?[:=] ?[\"'](?=[^\"'\s]{{0,200}}\d)({_VALUE}{{16,}})[\"']",
            # Unquoted: a line of a .env file, then a header or a line of YAML. z6Mk starts a public id.
            r"(?<![\w-])[A-Z0-9_]{0,40}(?:KEY|TOKEN|SECRET|PASSWORD)="
            r"([^\s\"'${(\[,]{8,500}+)(?!\S)",
            rf"(?<![\w-])(?i:{_SECRET_NAME})(?:=|: )(?!z6Mk)(?={_VALUE}{{0,200}}\d)"
            rf"({_VALUE}{{16,500}}+)(?![^\r\n\"'])",
            # Groq's, xAI's and Hugging Face's keys, Telegram's and Discord's bots' tokens, and any JWT.
            r"(?<![\w-])((?:gsk_|xai-|hf_)[A-Za-z0-9]{20,}|\d{6,12}:AA[\w-]{20,})",
            r"(?<![\w-])([MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}|eyJ[\w-]++\.eyJ[\w-]++\.[\w-]{16,})",
            # As notes have it: “**API key:** `…`”.
            r"\b(?i:key|token|secret|password)\*{0,2}:\*{0,2} `?(?!z6Mk)(?=[\w+/=-]{0,200}\d)"
            r"([\w+/=-]{16,500}+)(?=`|\.?(?!\S))",
            r"PRIVATE KEY-----\s{1,4}([A-Za-z0-9+/=\s]{32,})",
        )
    ),
    re.ASCII,
)
_STRETCH = re.compile(r".{1,200000}+.*?(?:\n(?![\w+/=]{16})|\Z)", re.DOTALL)
"""A search keeps every other thread waiting, so long text goes in stretches. None ends inside a key."""


def blanked(value: Any) -> Any:
    """Each character becomes an X, so that the ranges which mark up rich text stay right."""
    match value:
        case str():
            return "".join(_CREDENTIALS.sub(_blank, found[0]) for found in _STRETCH.finditer(value))
        case list():
            return [blanked(item) for item in value]
        case dict():
            return {name: _blanked_field(name, item) for name, item in value.items()}
    return value


def _blanked_field(name: str, value: Any) -> Any:
    """As in the headers that a trigger gives a tool."""
    is_secret = (
        isinstance(value, str) and len(value) >= 16 and re.fullmatch(_SECRET_NAME, name, re.IGNORECASE)
    )
    return "X" * len(value) if is_secret and "{{" not in value else blanked(value)


def _blank(found: re.Match[str]) -> str:
    start, end = (at - found.start() for at in found.span(found.lastindex or 0))
    whole = found[0]
    return whole if whole[start:end] == "git" else whole[:start] + "X" * (end - start) + whole[end:]
