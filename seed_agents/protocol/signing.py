"""Signatures on maps. Envelopes and blobs are both signed with `sig` set to zeroes."""

import time
from typing import Any

from seed_agents.protocol import cbor, keys

_BLANK_SIGNATURE = bytes(64)


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def sign_map(fields: dict[str, Any], key: keys.KeyPair) -> bytes:
    # The values are encoded once and spliced into both passes, since they may hold a whole file.
    parts = {name: cbor.Encoded(cbor.encode(value)) for name, value in fields.items()}
    unsigned = {**parts, "signer": key.principal, "sig": _BLANK_SIGNATURE}
    return cbor.encode({**unsigned, "sig": key.sign(cbor.encode(unsigned))})


def has_valid_signature(signed: dict[str, Any]) -> bool:
    signer, signature = signed.get("signer"), signed.get("sig")
    return (
        isinstance(signer, bytes)
        and keys.is_principal(signer)
        and isinstance(signature, bytes)
        and keys.verify(signer, signature, cbor.encode({**signed, "sig": _BLANK_SIGNATURE}))
    )
