"""Seed's `.hmkey.json` key files, with or without a password."""

from base64 import b64decode, urlsafe_b64encode
from dataclasses import dataclass
from datetime import UTC, datetime
from json import detect_encoding, dumps
from typing import Annotated, Literal

from nacl.exceptions import CryptoError
from nacl.secret import Aead
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.keys import KeyPair

# A file chooses its own cost. Seed's apps use 64 MiB, 3 passes and 4 lanes.
MAX_MEMORY_KIB = 256 * 1024
MAX_PASSES = 10
MAX_LANES = 16


def _from_base64(text: bytes) -> bytes:
    bare = text.strip().rstrip(b"=")
    return b64decode(bare + b"=" * (-len(bare) % 4), altchars=b"-_", validate=True)


_Base64 = Annotated[bytes, AfterValidator(_from_base64)]


class _Part(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, str_strip_whitespace=True, hide_input_in_errors=True)


class _Argon2(_Part):
    memory_cost: int = Field(ge=8 * MAX_LANES, le=MAX_MEMORY_KIB)
    time_cost: int = Field(ge=1, le=MAX_PASSES)
    parallelism: int = Field(ge=1, le=MAX_LANES)
    salt_b64: Annotated[_Base64, Field(min_length=8)]


class _Encryption(_Part):
    kdf: Literal["argon2id"]
    cipher: Literal["xchacha20poly1305"]
    argon2: _Argon2


class _Profile(_Part):
    name: str | None = None


class _Contents(_Part):
    key_b64: _Base64
    public_key: str | None = None
    encryption: _Encryption | None = None
    profile: _Profile | None = None


@dataclass(frozen=True)
class KeyFile:
    key: KeyPair
    name: str | None = None


class Protected(Malformed):
    """The file needs a password, and none was given."""


def text_of(file: bytes) -> str:
    """A file's text, whether an editor saved it as UTF-8 or UTF-16."""
    return file.decode(detect_encoding(file), errors="replace")


def read_key_file(text: str, password: str = "") -> KeyFile:
    """With a password this blocks for a noticeable time, by design."""
    try:
        contents = _Contents.model_validate_json(text)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"])) or "its text"
        raise Malformed(f"This is not a usable key file. See {place}: {problem['msg']}.") from None
    seed = contents.key_b64
    if contents.encryption:
        seed = _decrypt(seed, contents.encryption.argon2, password)
    key = KeyPair(seed)
    if contents.public_key and contents.public_key != key.account_id:
        raise Malformed("This file’s publicKey does not match its key, so it has been edited or damaged.")
    return KeyFile(key, (contents.profile and contents.profile.name) or None)


def write_key_file(key: KeyPair) -> str:
    """A key file with no password."""
    contents = {
        "createTime": datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        "publicKey": key.account_id,
        "keyB64": urlsafe_b64encode(key.seed).decode().rstrip("="),
    }
    return dumps(contents, indent=2) + "\n"


def _decrypt(sealed: bytes, cost: _Argon2, password: str) -> bytes:
    from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

    if not password:
        raise Protected("This key file is protected. Enter its password.")
    secret = Argon2id(
        salt=cost.salt_b64,
        length=Aead.KEY_SIZE,
        iterations=cost.time_cost,
        lanes=cost.parallelism,
        memory_cost=cost.memory_cost,
    ).derive(password.encode())
    try:
        return Aead(secret).decrypt(sealed)
    except CryptoError:
        raise Malformed("That password does not open this key file.") from None
