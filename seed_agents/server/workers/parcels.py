"""News as NOTIFY payloads, which must be shorter than 8,000 bytes."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from pydantic_core import to_json

from seed_agents.server.live.hub import News

PIECE_CHARACTERS = 7900


class Parcel(NamedTuple):
    sender: str
    number: int
    news: Sequence[News]


def pack(parcel: Parcel) -> list[str]:
    """Each piece says how many follow, which also keeps Postgres from dropping it as a duplicate."""
    text = to_json(parcel, bytes_mode="base64", fallback=str, ensure_ascii=True).decode()
    starts = range(0, len(text), PIECE_CHARACTERS)
    return [f"{len(starts) - n}:{text[at : at + PIECE_CHARACTERS]}" for n, at in enumerate(starts, 1)]


class Unpacker:
    """A transaction's notifications arrive together and in order, so pieces of two parcels never mix."""

    def __init__(self) -> None:
        self._pieces: list[str] = []

    def take(self, payload: str) -> Parcel | None:
        left, _, piece = payload.partition(":")
        self._pieces.append(piece)
        if left != "0":
            return None
        text, self._pieces = "".join(self._pieces), []
        return Parcel(*json.loads(text))
