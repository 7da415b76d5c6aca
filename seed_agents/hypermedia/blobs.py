"""The signed blobs that everything on the Seed network is made of."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

import base58

from seed_agents.hypermedia.changes import flat_tree
from seed_agents.hypermedia.records import Comment
from seed_agents.protocol import cbor
from seed_agents.protocol.blocks import BlockNode
from seed_agents.protocol.cid import DAG_CBOR, Cid
from seed_agents.protocol.ids import HmId
from seed_agents.protocol.keys import KeyPair, account_id_of, principal_of
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.signing import now_ms, sign_map


@dataclass(frozen=True, slots=True)
class Blob:
    cid: Cid
    data: bytes

    @classmethod
    def of(cls, data: bytes, codec: int = DAG_CBOR) -> "Blob":
        return cls(Cid.of_blob(data, codec), data)


def profile(
    key: KeyPair,
    name: str,
    *,
    avatar: str | None = None,
    description: str | None = None,
    ts: int | None = None,
) -> Blob:
    """It replaces the whole profile. `avatar` is an `ipfs://` address."""
    return _signed(key, "Profile", ts, name=name, avatar=avatar or None, description=description or None)


def home_genesis(key: KeyPair) -> Blob:
    """The empty first change of a home document, which comes out the same wherever it is made."""
    return _signed(key, "Change", 0)


def change(
    key: KeyPair,
    ops: list[JsonMap],
    *,
    genesis: Cid | None = None,
    deps: Sequence[Cid] = (),
    depth: int | None = None,
    ts: int | None = None,
) -> Blob:
    """Without `genesis` it starts a document."""
    body = {"ops": ops, "opCount": len(ops)}
    return _signed(key, "Change", ts, body=body, genesis=genesis, deps=list(deps) or None, depth=depth)


def ref(
    key: KeyPair,
    address: HmId,
    genesis: Cid,
    heads: Sequence[Cid],
    generation: int,
    *,
    redirect: HmId | None = None,
    capability: Cid | None = None,
    ts: int | None = None,
) -> Blob:
    """Says what is at `address`. With no heads, it deletes or redirects."""
    target = redirect and _present(
        path=redirect.path or None,
        space=principal_of(redirect.account) if redirect.account != address.account else None,
    )
    return _signed(
        key,
        "Ref",
        ts,
        space=principal_of(address.account) if address.account != key.account_id else None,
        path=address.path or None,
        genesisBlob=genesis,
        heads=list(heads),
        generation=generation or None,
        redirect=target,
        capability=capability,
    )


def comment(
    key: KeyPair,
    target: HmId,
    content: list[BlockNode],
    *,
    reply_to: Comment | None = None,
    ts: int | None = None,
) -> Blob:
    """`target` is the document with the version that was read."""
    parent = reply_to and reply_to.version
    root = reply_to and (reply_to.thread_root_version or reply_to.version)
    return _comment(key, target, content, ts, parent, root)


def comment_edit(key: KeyPair, old: Comment, content: list[BlockNode], *, ts: int | None = None) -> Blob:
    """With no content, it deletes the comment."""
    thread = (old.reply_parent_version, old.thread_root_version) if content else (None, None)
    return _comment(key, old.target, content, ts, *thread, tsid=old.hm.steps[0])


def comment_address(blob: Blob) -> HmId:
    fields = cbor.decode(blob.data)
    stamp = fields["ts"].to_bytes(8, "big")[2:] + sha256(blob.data).digest()[:4]
    return HmId.at(
        account_id_of(fields["signer"]), fields.get("id") or "z" + base58.b58encode(stamp).decode()
    )


def heads_of(version: str) -> list[Cid]:
    return [Cid.parse(head) for head in version.split(".") if head]


def _comment(
    key: KeyPair,
    target: HmId,
    content: list[BlockNode],
    ts: int | None,
    parent: str | None,
    root: str | None,
    tsid: str | None = None,
) -> Blob:
    return _signed(
        key,
        "Comment",
        ts,
        id=tsid,
        space=principal_of(target.account),
        path=target.path,
        version=heads_of(target.version or ""),
        body=flat_tree(content),
        replyParent=Cid.parse(parent) if parent else None,
        threadRoot=Cid.parse(root) if root else None,
    )


def _signed(key: KeyPair, kind: str, ts: int | None, **fields: Any) -> Blob:
    return Blob.of(sign_map(_present(type=kind, ts=now_ms() if ts is None else ts, **fields), key))


def _present(**fields: Any) -> JsonMap:
    return {name: value for name, value in fields.items() if value is not None}
