"""Changing what is at an address without changing any text: move, fork, redirect and delete."""

import re

from seed_agents.hypermedia import blobs, documents
from seed_agents.hypermedia.blobs import Blob
from seed_agents.hypermedia.records import Document
from seed_agents.protocol.cid import Cid
from seed_agents.protocol.ids import HmId
from seed_agents.protocol.signing import now_ms
from seed_agents.server.text import count
from seed_agents.server.tools.context import ToolError
from seed_agents.server.tools.seed import text
from seed_agents.server.tools.seed.request import Publication, Request, require_public
from seed_agents.server.tools.seed.web_links import resolve

_BAD_STEP = re.compile(r"""[\s\x00-\x1f'"\\%?#<>]|^[:.]""")


async def move(request: Request) -> Publication:
    found, to = await document_at(request), request.option("toPath", "the new path, such as /archive/plan")
    there = (await resolve(request.context, to)).base if "://" in to else HmId.at(found.account, to)
    made = [await _copy(request, found, there), await _retire(request, found, redirect=there)]
    title, children = text.title_of(found, found.hm), len(await request.site.directory(found.hm))
    stayed = f" {count(children, 'document')} under it did not move." if children else ""
    fields = text.located(request.site, there) | {"title": title, "from": str(found.hm)}
    return Publication(made, f"Moved {title} to {there}. The old address redirects there.{stayed}", fields)


async def fork(request: Request) -> Publication:
    source = await resolve(request.context, request.option("fromUrl", "the document to copy"))
    require_public(found := await request.site.document(source))
    title, here = text.title_of(found, found.hm), request.address.base
    fields = text.located(request.site, here) | {"title": title, "from": str(found.hm)}
    return Publication([await _copy(request, found, here)], f"Forked {title} to {here}.", fields)


async def redirect(request: Request) -> Publication:
    wanted = await resolve(request.context, request.option("toUrl", "the document to redirect to"))
    target, here = await request.site.document(wanted.base), request.address.base
    if target.hm == here:
        raise ToolError(f"{wanted.base} leads back to {here}, so that would be a loop.")
    if found := (await request.site.resource(here)).document:
        require_public(found)
        made = await _retire(request, found, redirect=target.hm)
    else:
        made = await _headless(request, here, Cid.parse(target.genesis), now_ms(), target.hm)
    fields = text.located(request.site, here) | {"to": str(target.hm)}
    return Publication([made], f"{here} now redirects to {target.hm}.", fields)


async def delete(request: Request) -> Publication:
    here = request.address.base
    if request.address.block:
        raise ToolError(
            "That would delete the whole document. To remove a block, update the text without it."
        )
    if (await request.site.resource(here)).redirect_target:
        made = await _headless(request, here, blobs.home_genesis(request.key).cid, now_ms(), None)
        return Publication([made], f"Deleted the redirect at {here}.", {"id": str(here)})
    title = text.title_of(found := await document_at(request), here)
    return Publication(
        [await _retire(request, found)], f"Deleted {title}.", {"id": str(here), "title": title}
    )


async def document_at(request: Request) -> Document:
    """The newest version. A write never follows a redirect, which anyone may have left there."""
    found = await request.site.document(here := request.address.base)
    if found.hm != here:
        raise ToolError(f"{here} redirects to {found.hm}. If you mean that document, write to its address.")
    require_public(found)
    return found


async def require_vacant(request: Request, address: HmId, advice: str) -> None:
    if any(map(_BAD_STEP.search, address.steps)):
        raise ToolError("Use letters, digits and hyphens in a path, as in /notes/spring-plan.")
    if (await request.site.resource(address)).type not in ("not-found", "tombstone", "redirect"):
        raise ToolError(f"There is a document at {address} already. {advice}", 409)


async def _copy(request: Request, found: Document, there: HmId) -> Blob:
    _require_not_home(there)
    capability = await documents.permission(request.site, request.key, there)
    await require_vacant(request, there, "Choose another path.")
    heads = blobs.heads_of(found.version)
    return blobs.ref(request.key, there, Cid.parse(found.genesis), heads, now_ms(), capability=capability)


async def _retire(request: Request, found: Document, *, redirect: HmId | None = None) -> Blob:
    generation = found.generation_info.generation
    return await _headless(request, found.hm, Cid.parse(found.genesis), generation, redirect)


async def _headless(request: Request, here: HmId, genesis: Cid, generation: int, to: HmId | None) -> Blob:
    _require_not_home(here)
    capability = await documents.permission(request.site, request.key, here)
    return blobs.ref(request.key, here, genesis, [], generation, redirect=to, capability=capability)


def _require_not_home(address: HmId) -> None:
    if not address.steps:
        raise ToolError(f"{address} is a home document, which can only be created and updated.")
