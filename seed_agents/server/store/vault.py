"""Encrypts secrets under a key that is kept outside the database."""

import os
from pathlib import Path
from tempfile import NamedTemporaryFile

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

_NONCE_BYTES = 12


class Vault:
    def __init__(self, key_file: Path) -> None:
        if not key_file.exists():
            # A temporary file is owner-only from the start, and a crash cannot leave half a key.
            with NamedTemporaryFile(dir=key_file.parent, delete=False, buffering=0) as file:
                file.write(AESGCM.generate_key(256))
                os.fsync(file.fileno())
            Path(file.name).rename(key_file)
        self._cipher = AESGCM(key_file.read_bytes())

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
