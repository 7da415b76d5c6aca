"""Signatures on maps. Envelopes and blobs are both signed with `sig` set to zeroes."""

import time
from typing import Any

from seed_agents.protocol import cbor, keys

_BLANK_SIGNATURE = bytes(64)
_BLANK_ENTRY = cbor.encode("sig") + cbor.encode(_BLANK_SIGNATURE)


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def sign_map(fields: dict[str, Any], key: keys.KeyPair) -> bytes:
    # The fields may hold a whole file, so they are encoded once and the signature is put in its place.
    unsigned = cbor.encode({**fields, "signer": key.principal, "sig": _BLANK_SIGNATURE})
    earlier = {name: value for name, value in fields.items() if cbor.key_order(name) < cbor.key_order("sig")}
    # A field that comes before it could hold the same bytes.
    end = unsigned.index(_BLANK_ENTRY, len(cbor.encode(earlier))) + len(_BLANK_ENTRY)
    view = memoryview(unsigned)
    return b"".join((view[: end - len(_BLANK_SIGNATURE)], key.sign(unsigned), view[end:]))


def has_valid_signature(signed: dict[str, Any]) -> bool:
    signer, signature = signed.get("signer"), signed.get("sig")
    return (
        isinstance(signer, bytes)
        and keys.is_principal(signer)
        and isinstance(signature, bytes)
        and keys.verify(signer, signature, cbor.encode({**signed, "sig": _BLANK_SIGNATURE}))
    )
