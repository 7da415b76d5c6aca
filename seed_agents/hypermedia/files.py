"""Files as UnixFS, laid out as IPFS's JavaScript importer does, so that the same bytes get the same id."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

from seed_agents.hypermedia.blobs import Blob
from seed_agents.hypermedia.site import Site
from seed_agents.protocol.cid import DAG_PB, RAW, Cid

CHUNK_BYTES = 262_144
MAX_LINKS = 174
_FILE = 2


@dataclass(frozen=True, slots=True)
class _Part:
    cid: Cid
    content_size: int
    stored_size: int


async def publish_file(site: Site, source: IO[bytes]) -> Cid:
    """Reads `source` a batch at a time. Its address is `ipfs://<the result>`."""
    cids: list[Cid] = []

    def noted() -> Iterator[Blob]:
        for blob in file_blobs(source):
            cids.append(blob.cid)
            yield blob

    await site.publish(noted())
    return cids[-1]


def file_blobs(source: IO[bytes]) -> Iterator[Blob]:
    """Leaves first; the last is the root."""
    parts: list[_Part] = []
    while (chunk := source.read(CHUNK_BYTES)) or not parts:
        leaf = Blob.of(chunk, RAW)
        parts.append(_Part(leaf.cid, len(chunk), len(chunk)))
        yield leaf
    while len(parts) > 1:
        groups = [parts[start : start + MAX_LINKS] for start in range(0, len(parts), MAX_LINKS)]
        parts = []
        for group in groups:
            size = sum(part.content_size for part in group)
            node = Blob.of(_node(group, size), DAG_PB)
            parts.append(_Part(node.cid, size, len(node.data) + sum(part.stored_size for part in group)))
            yield node


def _node(parts: list[_Part], size: int) -> bytes:
    links = [
        _field(2, _field(1, part.cid.raw) + _field(2, b"") + _field(3, part.stored_size)) for part in parts
    ]
    sizes = [_field(4, part.content_size) for part in parts]
    return b"".join(links) + _field(1, _field(1, _FILE) + _field(3, size) + b"".join(sizes))


def _field(number: int, value: int | bytes) -> bytes:
    """One protobuf field. DAG-PB puts field 2 before field 1, which no protobuf library will write."""
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value)
    return _varint(number << 3 | 2) + _varint(len(value)) + value


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _varint(number >> 7)
