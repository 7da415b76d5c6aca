"""DAG-CBOR as JavaScript writes it. Verifiers encode what they decoded, so every byte must agree."""

import math
from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from io import BytesIO
from typing import Any

import cbor2

from seed_agents.protocol.cid import Cid
from seed_agents.protocol.errors import Malformed

MAX_DEPTH = 128
MAX_VALUES = 2_000_000
"""A byte can stand for a value that takes a hundred in memory, so the size alone bounds too little."""
_MAX_SAFE_INTEGER = 2**53 - 1
_LINK_TAG = 42
_STRING_TYPES = (2, 3)
_SCALARS = frozenset({str, int, bool, bytes, type(None)})


class TooManyValues(Malformed):
    pass


@dataclass(frozen=True, slots=True)
class Encoded:
    """A value that is DAG-CBOR already. `encode` copies it in, which saves decoding stored records."""

    data: bytes


_WRITTEN_AS_THEY_ARE = frozenset({bool, bytes, type(None), Encoded})


def encode(value: Any) -> bytes:
    return cbor2.dumps(_canonical(value, 0), default=_write_encoded)


def decode(data: bytes) -> Any:
    """Raises `Malformed`. Reads `undefined`, which Seed's own encoder writes, as None."""
    if len(data) > MAX_VALUES and count_values(data, MAX_VALUES) > MAX_VALUES:
        raise TooManyValues(f"The data holds more than {MAX_VALUES:,} values.")
    # The default entry takes the place of cbor2's built-in decoders for dates, regular expressions and so on.
    tags = defaultdict(lambda: _refuse_tag, {_LINK_TAG: _read_link})
    stream = BytesIO(data)
    try:
        value = cbor2.load(
            stream,
            semantic_decoders=tags,
            max_depth=MAX_DEPTH,
            allow_indefinite=False,
            allow_duplicate_keys=False,
            strict_hashable_types=True,
            value_sharing=False,
        )
    except cbor2.CBORDecodeError as error:
        raise Malformed(f"Invalid CBOR: {error.__cause__ or error}") from None
    if stream.tell() != len(data):
        raise Malformed("Invalid CBOR: there are bytes after the value.")
    return _in_data_model(value)


def count_values(data: bytes, most: int) -> int:
    """Reads only the heads, and stops once past `most`. Whether they make sense is for `decode` to say."""
    at, count, end = 0, 0, len(data)
    while at < end and count <= most:
        head = data[at]
        at += 1
        count += 1
        if 24 <= (argument := head & 31) < 28:
            start, at = at, at + (1 << argument - 24)
            argument = int.from_bytes(data[start:at])
        if head >> 5 in _STRING_TYPES:
            at += argument
    return count


def well_formed(text: str) -> str:
    """Replaces lone surrogates, which JSON can carry and UTF-8 cannot."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _canonical(value: Any, depth: int) -> Any:
    if isinstance(value, str):
        return well_formed(value)
    if isinstance(value, int):
        # By way of Decimal, one too large for a float is infinite and not an OverflowError.
        return value if -(2**64) <= value < 2**64 else _finite(float(Decimal(value)))
    if value is None or isinstance(value, bytes | Encoded):
        return value
    if isinstance(value, float):
        # JavaScript has one number type, so it writes 1.0 as the integer 1.
        return int(value) if _finite(value).is_integer() and abs(value) <= _MAX_SAFE_INTEGER else value
    if isinstance(value, Cid):
        return cbor2.CBORTag(_LINK_TAG, b"\0" + value.raw)
    if depth >= MAX_DEPTH:
        raise Malformed(f"The value is nested more than {MAX_DEPTH} levels deep.")
    if isinstance(value, dict):
        if _all_ascii(value):
            # The usual case. Here characters are bytes, so no key needs encoding to find its place.
            ordered = {key: value[key] for key in sorted(sorted(value), key=len)}
            for key, item in ordered.items():
                kind = type(item)
                if not (kind in _WRITTEN_AS_THEY_ARE or (kind is str and item.isascii())):
                    ordered[key] = _canonical(item, depth + 1)
            return ordered
        return {well_formed(key): _canonical(value[key], depth + 1) for key in sorted(value, key=key_order)}
    if isinstance(value, list | tuple):
        return [_canonical(item, depth + 1) for item in value]
    raise Malformed(f"A {type(value).__name__} cannot be written as DAG-CBOR.")


def _all_ascii(keys: dict[Any, Any]) -> bool:
    try:
        return "".join(keys).isascii()
    except TypeError:
        return False


def key_order(key: Any) -> tuple[int, bytes]:
    encoded = well_formed(_text_key(key)).encode()
    return len(encoded), encoded


def _in_data_model(value: Any) -> Any:
    kind = type(value)
    if kind is dict:
        for key, item in value.items():
            if type(key) is not str:
                _text_key(key)
            if type(item) not in _SCALARS:
                value[key] = _in_data_model(item)
        return value
    if kind is list:
        return [item if type(item) in _SCALARS else _in_data_model(item) for item in value]
    if kind is float:
        return _finite(value)
    if kind in _SCALARS or kind is Cid:
        return value
    if value is cbor2.undefined:
        return None
    raise Malformed(f"Invalid CBOR: {value!r:.40} is not allowed.")


def _text_key(key: Any) -> str:
    if not isinstance(key, str):
        raise Malformed("Map keys must be text.")
    return key


def _finite(number: float) -> float:
    if not math.isfinite(number):
        raise Malformed("NaN and infinity are not allowed.")
    return number


def _write_encoded(encoder: cbor2.CBOREncoder, value: Encoded) -> None:
    encoder.write(value.data)


def _read_link(value: Any, _immutable: bool) -> Cid:
    if not isinstance(value, bytes) or not value.startswith(b"\0"):
        raise Malformed("a link does not hold a CID")
    return Cid(value[1:])


def _refuse_tag(_value: Any, _immutable: bool) -> None:
    raise Malformed("the only tag allowed is 42")
