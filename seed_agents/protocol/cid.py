"""Content identifiers."""

from base64 import b32encode
from dataclasses import dataclass
from hashlib import sha256

_V1_DAG_CBOR_SHA256 = bytes([0x01, 0x71, 0x12, 0x20])


@dataclass(frozen=True, slots=True)
class Cid:
    raw: bytes

    @classmethod
    def of_blob(cls, encoded: bytes) -> "Cid":
        return cls(_V1_DAG_CBOR_SHA256 + sha256(encoded).digest())

    def __str__(self) -> str:
        return "b" + b32encode(self.raw).decode().lower().rstrip("=")
