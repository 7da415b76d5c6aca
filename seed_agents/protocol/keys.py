"""Ed25519 keys, and the two ways an account is written: principal bytes and `z6Mk…` text.

They are libsodium's, which verifies in half of OpenSSL's time and takes a sixth of its memory.
"""

import os
from functools import cached_property, lru_cache

import base58
from nacl.exceptions import CryptoError
from nacl.signing import SigningKey, VerifyKey

from seed_agents.protocol.errors import Malformed

_ED25519_PREFIX = b"\xed\x01"
_KEY_BYTES = 32
_ACCOUNT_ID_LENGTH = 48


class KeyPair:
    def __init__(self, seed: bytes) -> None:
        if len(seed) != _KEY_BYTES:
            raise Malformed(f"A key is {_KEY_BYTES} bytes long, but this one has {len(seed)}.")
        self.seed = seed
        self._private = SigningKey(seed)
        self.principal = _ED25519_PREFIX + bytes(self._private.verify_key)

    @classmethod
    def generate(cls) -> "KeyPair":
        return cls(os.urandom(_KEY_BYTES))

    @cached_property
    def account_id(self) -> str:
        return account_id_of(self.principal)

    def sign(self, data: bytes) -> bytes:
        return self._private.sign(data).signature

    def __repr__(self) -> str:
        return f"KeyPair({self.account_id})"


def is_principal(value: object) -> bool:
    return isinstance(value, bytes) and len(value) == 2 + _KEY_BYTES and value.startswith(_ED25519_PREFIX)


@lru_cache(maxsize=4096)
def account_id_of(principal: bytes) -> str:
    return "z" + base58.b58encode(principal).decode()


def principal_of(account_id: str) -> bytes:
    problem = Malformed(f"An account id starts with z6Mk and has {_ACCOUNT_ID_LENGTH} letters and digits.")
    if len(account_id) != _ACCOUNT_ID_LENGTH or not account_id.startswith("z"):
        raise problem
    try:
        principal = base58.b58decode(account_id[1:])
    except ValueError:
        raise problem from None
    if not is_principal(principal):
        raise problem
    return principal


def verify(principal: bytes, signature: bytes, data: bytes) -> bool:
    try:
        VerifyKey(principal[len(_ED25519_PREFIX) :]).verify(data, signature)
    except CryptoError:
        return False
    return True
