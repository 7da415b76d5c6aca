"""Creating and updating documents."""

import asyncio

from seed_agents.hypermedia import documents
from seed_agents.hypermedia.changes import walk
from seed_agents.hypermedia.markdown import revise, split_front_matter, to_blocks
from seed_agents.hypermedia.records import Document
from seed_agents.protocol.blocks import BlockNode
from seed_agents.protocol.model import JsonMap
from seed_agents.server.text import count
from seed_agents.server.tools.context import ToolError
from seed_agents.server.tools.seed import text
from seed_agents.server.tools.seed.places import document_at, require_vacant
from seed_agents.server.tools.seed.request import Publication, Request
from seed_agents.server.tools.seed.versions import last_seen


async def create(request: Request) -> Publication:
    address = request.address.base
    capability = await documents.permission(request.site, request.key, address)
    await require_vacant(request, address, 'To change it, use the action "update".')
    metadata, body = await asyncio.to_thread(_parse, request)
    if not isinstance(name := metadata.get("name"), str) or not name.strip():
        raise ToolError("Give options.name: the document's title.")
    content = await asyncio.to_thread(to_blocks, body, ids=True)
    await request.check_links(content)
    made = await asyncio.to_thread(
        documents.new_document, request.key, address, metadata, content, capability=capability
    )
    fields = text.located(request.site, address) | {"title": name, "version": str(made[-2].cid)}
    return Publication(made, f"Created {name}.", fields)


async def update(request: Request) -> Publication:
    site, old = request.site, await document_at(request)
    capability = await documents.permission(site, request.key, old.hm)
    metadata, written = await asyncio.to_thread(_parse, request)
    if not (metadata or written):
        raise ToolError("Give the new content, options.name or options.metadata.")
    current = await _is_current(request, old, replaces_text=bool(written))
    content = await asyncio.to_thread(_new_content, request, old, written) if written else old.content
    await request.check_links(content, old.content)
    made = await documents.next_version(
        site, request.key, old, metadata=metadata, content=content, capability=capability
    )
    title = metadata.get("name") or text.title_of(old, old.hm)
    fields = text.located(site, old.hm) | {"title": title, "previousVersion": old.version}
    # Naming the version would count as having read it.
    if current:
        fields["version"] = str(made[0].cid) if made else old.version
    if not made:
        return Publication([], f"{title} is like that already.", fields | {"unchanged": True})
    before, after = ({node.block.id for node in walk(each)} for each in (old.content, content))
    removed = f" {count(len(before - after), 'block')} removed." if before - after else ""
    return Publication(made, f"Updated {title}.{removed}", fields)


async def _is_current(request: Request, old: Document, *, replaces_text: bool) -> bool:
    """Whether the writer knows of no version but the newest. If not, its text may not replace that one."""
    named = request.options.get("version") or (not request.address.latest and request.address.version)
    known = named or await last_seen(request.context, old.hm) or old.version
    current = set(known.strip().split(".")) == set(old.version.split("."))
    if not current and (replaces_text or named):
        raise ToolError(
            f"{old.hm} has changed since the version that you read, so nothing was written. Read it again "
            "without a version, and make your change to that.",
            409,
        )
    return current


def _parse(request: Request) -> tuple[JsonMap, str]:
    name = {"name": request.options["name"].strip()} if "name" in request.options else {}
    front, body = split_front_matter(request.content)
    return front | request.options.get("metadata", {}) | name, body if body.strip() else ""


def _new_content(request: Request, old: Document, written: str) -> list[BlockNode]:
    block = request.address.block
    replaced = [text.block_in(old.content, block.id, old.hm)] if block else old.content
    new = revise(replaced, written, ids=True)
    if block is None:
        return new
    # However much it was reworded, the block that was addressed is still that block.
    if new and all(node.block.id != block.id for node in walk(new)):
        new[0] = BlockNode(block=new[0].block.model_copy(update={"id": block.id}), children=new[0].children)
    return _spliced(old.content, block.id, new)


def _spliced(nodes: list[BlockNode], block_id: str, new: list[BlockNode]) -> list[BlockNode]:
    def in_place_of(node: BlockNode) -> list[BlockNode]:
        if node.block.id == block_id:
            return new
        return [BlockNode(block=node.block, children=_spliced(node.children, block_id, new))]

    return [each for node in nodes for each in in_place_of(node)]
