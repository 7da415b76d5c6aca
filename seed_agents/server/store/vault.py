"""Encrypts secrets under a key that is kept outside the database."""

import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from tempfile import NamedTemporaryFile

from nacl.exceptions import CryptoError
from nacl.secret import Aead


class Vault:
    def __init__(self, key_file: Path) -> None:
        if not key_file.exists():
            # A temporary file is owner-only from the start, and a crash cannot leave half a key.
            with NamedTemporaryFile(dir=key_file.parent, buffering=0) as file:
                file.write(os.urandom(Aead.KEY_SIZE))
                os.fsync(file.fileno())
                # Of workers that start together, the first one's key counts.
                with suppress(FileExistsError):
                    key_file.hardlink_to(file.name)
        key = key_file.read_bytes()
        self._cipher = Aead(key)
        self.fingerprint = int.from_bytes(sha256(key).digest()[:3])
        """Tells this data folder from another."""

    def seal(self, account: str, name: str, value: bytes) -> bytes:
        return bytes(self._cipher.encrypt(value, _label(account, name)))

    def open(self, account: str, name: str, sealed: bytes) -> bytes | None:
        """None if it was sealed under another key, as after restoring a database without its key file."""
        try:
            return self._cipher.decrypt(sealed, _label(account, name))
        except (CryptoError, ValueError):
            return None


def _label(account: str, name: str) -> bytes:
    """Ties a secret to its row, so that it cannot be copied into another."""
    return f"{account}/{name}".encode()
