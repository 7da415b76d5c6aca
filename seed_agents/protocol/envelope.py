"""The signed envelope that carries every action."""

from dataclasses import dataclass
from hashlib import sha256
from secrets import token_bytes
from typing import Any

from seed_agents.protocol import cbor
from seed_agents.protocol.capability import issue_capability, read_capability
from seed_agents.protocol.cid import Cid
from seed_agents.protocol.errors import Malformed, Refusal
from seed_agents.protocol.keys import KeyPair, account_id_of, is_principal, principal_of
from seed_agents.protocol.signing import has_valid_signature, now_ms, sign_map

PROTOCOL = 2
TIMESTAMP_WINDOW_MS = 5 * 60 * 1000
MAX_VALUES = 400_000
_TOO_SMALL_TO_COUNT = 2048
INVALID_SIGNATURE = "Invalid signature"
SIGNER_NOT_AUTHORIZED = "Signer is not authorized"
"""Clients match on these words to know that they must register a delegated key."""


class Signer:
    """A key and the account it acts for: its own, or the one that issued `capability` to it."""

    def __init__(self, key: KeyPair, capability: bytes | None = None) -> None:
        self.key = key
        self.capability = capability
        self.account_id = key.account_id
        self.envelope_fields: dict[str, Any] = {"account": key.principal}
        if capability is not None:
            delegation = read_capability(capability)
            if delegation.delegate_id != key.account_id:
                raise Malformed("The capability was issued to a different key.")
            self.account_id = delegation.account_id
            self.envelope_fields = {
                "account": principal_of(self.account_id),
                "capability": str(Cid.of_blob(capability)),
                "capabilityBlob": capability,
            }

    @classmethod
    def delegated(cls, account: KeyPair, label: str | None = None) -> "Signer":
        """A new key that acts for `account`, so that the account's own key need not be kept."""
        key = KeyPair.generate()
        return cls(key, issue_capability(account, key.principal, label=label))

    def __repr__(self) -> str:
        return f"Signer({self.key.account_id} for {self.account_id})"


def seal(
    action: dict[str, Any], signer: Signer, *, ts: int | None = None, protocol: int | None = PROTOCOL
) -> bytes:
    fields = {"type": "AgentsAction", "action": {**action, "ts": ts or now_ms()}, **signer.envelope_fields}
    if ts is None:
        # Otherwise the same action twice in a millisecond would be one envelope, and act once.
        fields["nonce"] = token_bytes(8)
    return sign_map(fields | ({"protocol": protocol} if protocol else {}), signer.key)


@dataclass(frozen=True, slots=True)
class Envelope:
    """An envelope that `signer_id` really signed. Whether it may act for `account_id` is still to check."""

    action: dict[str, Any]
    """The action's name under `_` and its fields, without `ts`."""
    account_id: str
    signer_id: str
    protocol: int
    capability_blob: bytes | None
    signature: bytes
    size: int
    values: int
    """How many it holds, or 0 if it is too small for that to matter."""

    @property
    def id(self) -> bytes:
        """The same however the envelope is encoded again."""
        return sha256(self.signature + self.signer_id.encode()).digest()[:16]


def open_envelope(data: bytes) -> Envelope:
    """Raises `Malformed` for bad CBOR, and a 401 `Refusal` for a bad shape, timestamp or signature."""
    values = cbor.count_values(data, MAX_VALUES) if len(data) > _TOO_SMALL_TO_COUNT else 0
    if values > MAX_VALUES:
        raise Refusal(f"The request holds more than {MAX_VALUES:,} values.", 413)
    signed = cbor.decode(data)
    match signed:
        case {"type": "AgentsAction", "action": {"_": str(), "ts": int(ts)}} if all(
            is_principal(signed.get(name)) for name in ("signer", "account")
        ):
            pass
        case _:
            raise Refusal("The message is not a signed agents envelope.", 401)
    if abs(skew := now_ms() - ts) > TIMESTAMP_WINDOW_MS:
        raise Refusal(
            f"The action's timestamp is {abs(skew) // 1000} seconds {'behind' if skew > 0 else 'ahead of'} "
            "the server's clock. Check the time on both machines.",
            401,
        )
    if not has_valid_signature(signed):
        raise Refusal(f"{INVALID_SIGNATURE}: it does not match the signer and the message.", 401)
    protocol = signed.get("protocol")
    return Envelope(
        action={name: value for name, value in signed["action"].items() if name != "ts"},
        account_id=account_id_of(signed["account"]),
        signer_id=account_id_of(signed["signer"]),
        protocol=protocol if isinstance(protocol, int) else 1,
        capability_blob=_capability_blob(signed),
        signature=signed["sig"],
        size=len(data),
        values=values,
    )


def _capability_blob(signed: dict[str, Any]) -> bytes | None:
    blob = signed.get("capabilityBlob")
    if blob is None:
        return None
    if not isinstance(blob, bytes) or signed.get("capability") != str(Cid.of_blob(blob)):
        raise Refusal("The capability's CID does not match its bytes.", 401)
    return blob
