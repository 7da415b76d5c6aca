"""Capabilities: an account's signed statement that another key may act for it."""

from dataclasses import dataclass

from seed_agents.protocol import cbor
from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.keys import KeyPair, account_id_of, is_principal
from seed_agents.protocol.signing import has_valid_signature, now_ms, sign_map

MAX_CAPABILITY_BYTES = 64 * 1024


@dataclass(frozen=True, slots=True)
class Delegation:
    account_id: str
    delegate_id: str


def issue_capability(
    account: KeyPair, delegate: bytes, *, label: str | None = None, ts: int | None = None
) -> bytes:
    fields = {"type": "Capability", "delegate": delegate, "role": "AGENT", "ts": ts or now_ms()}
    return sign_map(fields | ({"label": label} if label else {}), account)


def read_capability(blob: bytes) -> Delegation:
    """Returns who delegated to whom, or raises `Malformed` unless the blob grants the whole account."""
    if len(blob) > MAX_CAPABILITY_BYTES:
        raise Malformed("The capability is larger than 64 KiB.")
    fields = cbor.decode(blob)
    if not isinstance(fields, dict) or fields.get("type") != "Capability":
        raise Malformed("The blob is not a capability.")
    if not has_valid_signature(fields):
        raise Malformed("The capability's signature is invalid.")
    if not is_principal(fields.get("delegate")) or fields["delegate"] == fields["signer"]:
        raise Malformed("The capability does not name another key as its delegate.")
    if fields.get("role") not in ("AGENT", "WRITER"):
        raise Malformed("The capability's role must be AGENT or WRITER.")
    if fields.get("path") or fields.get("audience"):
        raise Malformed("A capability limited to a path or an audience does not cover the account's agents.")
    return Delegation(account_id_of(fields["signer"]), account_id_of(fields["delegate"]))
