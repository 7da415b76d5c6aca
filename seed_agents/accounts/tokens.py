"""Secrets that a browser holds, and what the database keeps in their place."""

import hmac

from nacl.secret import Aead


def stored_id(token: str) -> str:
    return _derive(token, b"id").hex()


def cipher_for(token: str) -> Aead:
    return Aead(_derive(token, b"key"))


def key_with(token: str, stored: bytes) -> bytes:
    return _derive(token, b"with " + stored)


def _derive(token: str, purpose: bytes) -> bytes:
    # Tokens are 256 random bits, so they need no stretching.
    return hmac.digest(token.encode(), purpose, "sha256")
