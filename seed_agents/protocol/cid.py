"""Content identifiers."""

import re
from base64 import b32decode, b32encode
from dataclasses import dataclass
from hashlib import sha256

from seed_agents.protocol.errors import Malformed

RAW, DAG_PB, DAG_CBOR = 0x55, 0x70, 0x71
_VERSION, _SHA256 = b"\x01", b"\x12\x20"
_TEXT = re.compile(r"ba[a-z2-7]{50,120}")


@dataclass(frozen=True, slots=True)
class Cid:
    raw: bytes

    @classmethod
    def of_blob(cls, encoded: bytes, codec: int = DAG_CBOR) -> "Cid":
        return cls(_VERSION + bytes([codec]) + _SHA256 + sha256(encoded).digest())

    @classmethod
    def parse(cls, text: str) -> "Cid":
        """Version 1 in base32, with any hash: Seed's daemons use BLAKE2b."""
        digits = text[1:].upper()
        if not _TEXT.fullmatch(text) or len(digits) % 8 in (1, 3, 6):
            raise Malformed(f"{text[:80]!r} is not a content id, which starts with baf.")
        return cls(b32decode(digits + "=" * (-len(digits) % 8)))

    def __str__(self) -> str:
        return "b" + b32encode(self.raw).decode().lower().rstrip("=")
