"""Asking a Seed vault to delegate an account to a key of ours, and checking what it sends back."""

import zlib
from base64 import b64decode, urlsafe_b64encode
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode, urlsplit

from seed_agents.protocol import cbor
from seed_agents.protocol.cid import Cid
from seed_agents.protocol.envelope import Signer
from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.keys import KeyPair, is_principal
from seed_agents.protocol.signing import has_valid_signature, now_ms

MAX_ANSWER_BYTES = 64 * 1024
_GZIP = 16 + zlib.MAX_WBITS


@dataclass(frozen=True)
class Delegated:
    signer: Signer
    name: str | None


def client_problem(origin: str) -> str:
    """Why a vault would turn down a site at `origin`. Empty if it would not."""
    url = urlsplit(origin)
    if url.scheme == "https" or url.hostname in ("localhost", "127.0.0.1"):
        return ""
    return "A vault signs you in only to sites on HTTPS or at localhost, and this one is on plain HTTP."


def delegation_url(vault: str, key: KeyPair, state: str, *, origin: str, callback_path: str) -> str:
    """The vault checks the proof against the text that reaches it, so `vault` must be in normal form."""
    query = {
        "client_id": origin,
        "redirect_uri": origin + callback_path,
        "session_key": key.account_id,
        "state": state,
        "ts": now_ms(),
        "site_name": "Seed Agents",
    }
    url = f"{vault}/vault/delegate?{urlencode(query)}"
    return f"{url}&proof={urlsafe_b64encode(key.sign(url.encode())).decode().rstrip('=')}"


def read_answer(data: str, key: KeyPair) -> Delegated:
    """From a callback's `data`. Raises `Malformed` unless it hands `key` the whole of one account."""
    answer = cbor.decode(_unpack(data))
    if not isinstance(answer, dict) or not is_principal(answer.get("account")):
        raise Malformed("It names no account.")
    signer = Signer(key, _checked_blob(answer, "capability"))
    if (profile := answer.get("profile")) is None:
        return Delegated(signer, None)
    _checked_blob(answer, "profile")
    if profile.get("type") != "Profile" or profile.get("account") not in (None, answer["account"]):
        raise Malformed("The profile does not describe the account.")
    return Delegated(signer, name if isinstance(name := profile.get("name"), str) else None)


def _unpack(data: str) -> bytes:
    inflater = zlib.decompressobj(_GZIP)
    try:
        packed = b64decode(data + "=" * (-len(data) % 4), altchars="-_", validate=True)
        unpacked = inflater.decompress(packed, MAX_ANSWER_BYTES + 1)
    except (ValueError, zlib.error):
        raise Malformed("It was damaged on the way.") from None
    if len(unpacked) > MAX_ANSWER_BYTES:
        raise Malformed(f"It is larger than {MAX_ANSWER_BYTES >> 10} KiB.")
    if not inflater.eof:
        raise Malformed("It is empty or was cut short.")
    return unpacked


def _checked_blob(answer: dict[str, Any], name: str) -> bytes:
    if not isinstance(fields := answer.get(name), dict):
        raise Malformed(f"It holds no {name}.")
    blob = cbor.encode(fields)
    if Cid.of_blob(blob) != answer.get(f"{name}Cid"):
        raise Malformed(f"The {name} does not match its content id.")
    if not has_valid_signature(fields):
        raise Malformed(f"The {name}'s signature is invalid.")
    if fields["signer"] != answer["account"]:
        raise Malformed(f"The {name} was signed by another account.")
    return blob
