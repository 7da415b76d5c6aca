"""Fitting text to a line or a limit."""

from seed_agents.protocol.actions.base import MAX_NAME_BYTES
from seed_agents.protocol.errors import Refusal

LONGEST_TITLE = MAX_NAME_BYTES // 4
"""Short enough to be a valid name even if every character takes four bytes."""


def one_line(text: str) -> str:
    return " ".join(text.replace("\0", "\N{REPLACEMENT CHARACTER}").split())


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1].rstrip() + "…"


def headline(text: str) -> str:
    return shortened(one_line(text), LONGEST_TITLE)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def check_size(what: str, data: str | bytes, kibibytes: int) -> None:
    if len(data.encode() if isinstance(data, str) else data) > kibibytes * 1024:
        raise Refusal(f"{what} is larger than {kibibytes} KiB.")
