"""The blobs that create and change documents. Give them to `Site.publish`."""

from graphlib import TopologicalSorter

from seed_agents.hypermedia import blobs
from seed_agents.hypermedia.blobs import Blob
from seed_agents.hypermedia.changes import content_ops, metadata_ops
from seed_agents.hypermedia.records import ChangeInfo, Document
from seed_agents.hypermedia.site import Site
from seed_agents.protocol.blocks import BlockNode
from seed_agents.protocol.cid import Cid
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.ids import HmId
from seed_agents.protocol.keys import KeyPair
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.signing import now_ms


def new_document(
    key: KeyPair, address: HmId, metadata: JsonMap, content: list[BlockNode], *, capability: Cid | None = None
) -> list[Blob]:
    """It takes the place of whatever is at `address`. The last two blobs are the change and its ref."""
    ts = now_ms()
    ops = metadata_ops({}, metadata) + content_ops([], content)
    if address.steps:
        made = [blobs.change(key, ops, ts=ts)]
    else:
        first = blobs.home_genesis(key)
        made = [first, blobs.change(key, ops, genesis=first.cid, deps=[first.cid], depth=1, ts=ts)]
    return [*made, blobs.ref(key, address, made[0].cid, [made[-1].cid], ts, capability=capability, ts=ts)]


async def next_version(
    site: Site,
    key: KeyPair,
    old: Document,
    *,
    metadata: JsonMap | None = None,
    content: list[BlockNode] | None = None,
    capability: Cid | None = None,
) -> list[Blob]:
    """A change and its ref, or nothing if nothing differs. `metadata` holds only the keys to change."""
    ops = metadata_ops(old.metadata, metadata or {})
    if content is not None:
        ops += content_ops(old.content, content)
    if not ops:
        return []
    history = await site.changes(old.hm)
    heads, genesis = blobs.heads_of(old.version), Cid.parse(old.genesis)
    # A change must be later than those it builds on, whatever their authors' clocks said.
    times = [round(each.create_time.timestamp() * 1000) + 1 for each in history if each.create_time]
    ts = max([now_ms(), *times])
    made = blobs.change(key, ops, genesis=genesis, deps=heads, depth=_depth(history, old) + 1, ts=ts)
    generation = old.generation_info.generation
    return [made, blobs.ref(key, old.hm, genesis, [made.cid], generation, capability=capability, ts=ts)]


async def permission(site: Site, key: KeyPair, address: HmId) -> Cid | None:
    """The capability that lets `key` write at `address`; None in its own space.

    Sites accept a ref from anybody and then ignore it, so this has to be asked first.
    """
    if address.account == key.account_id:
        return None
    for each in await site.capabilities(address):
        scope = HmId.at(address.account, each.path).steps
        covered = address.steps if each.no_recursive else address.steps[: len(scope)]
        if each.delegate == key.account_id and each.role in ("WRITER", "AGENT") and covered == scope:
            return Cid.parse(each.id)
    raise Refusal(
        f"{key.account_id} may not write at {address.base}. The owner of that space has to add it as a "
        f"collaborator first. Its own space is hm://{key.account_id}.",
        403,
    )


def _depth(history: list[ChangeInfo], document: Document) -> int:
    deps = {each.id: each.deps for each in history}
    heads = document.version.split(".")
    if not all(head in deps for head in heads):
        raise Refusal(f"The site did not list the history of {document.hm}, so it cannot be changed.", 502)
    depths: dict[str, int] = {}
    for id_ in TopologicalSorter(deps).static_order():
        depths[id_] = max((depths[dep] + 1 for dep in deps.get(id_, [])), default=0)
    return max(depths[head] for head in heads)
