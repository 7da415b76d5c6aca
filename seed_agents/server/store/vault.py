"""Encrypts secrets under a key that is kept outside the database."""

import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from tempfile import NamedTemporaryFile

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

_NONCE_BYTES = 12


class Vault:
    def __init__(self, key_file: Path) -> None:
        if not key_file.exists():
            # A temporary file is owner-only from the start, and a crash cannot leave half a key.
            with NamedTemporaryFile(dir=key_file.parent, buffering=0) as file:
                file.write(AESGCM.generate_key(256))
                os.fsync(file.fileno())
                # Of workers that start together, the first one's key counts.
                with suppress(FileExistsError):
                    key_file.hardlink_to(file.name)
        key = key_file.read_bytes()
        self._cipher = AESGCM(key)
        self.fingerprint = int.from_bytes(sha256(key).digest()[:3])
        """Tells this data folder from another."""

    def seal(self, account: str, name: str, value: bytes) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        return nonce + self._cipher.encrypt(nonce, value, _label(account, name))

    def open(self, account: str, name: str, sealed: bytes) -> bytes | None:
        """None if it was sealed under another key, as after restoring a database without its key file."""
        try:
            return self._cipher.decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], _label(account, name))
        except InvalidTag:
            return None


def _label(account: str, name: str) -> bytes:
    """Ties a secret to its row, so that it cannot be copied into another."""
    return f"{account}/{name}".encode()
