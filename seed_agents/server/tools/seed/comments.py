"""Writing, editing and deleting comments."""

import asyncio
from dataclasses import replace

from seed_agents.hypermedia import blobs
from seed_agents.hypermedia.markdown import revise
from seed_agents.hypermedia.records import Comment
from seed_agents.protocol.blocks import BlockNode
from seed_agents.protocol.ids import HmId
from seed_agents.protocol.model import JsonMap
from seed_agents.server.store.rows import present
from seed_agents.server.tools.context import ToolError
from seed_agents.server.tools.seed import text
from seed_agents.server.tools.seed.request import Publication, Request, require_public
from seed_agents.server.tools.seed.web_links import resolve


async def create(request: Request) -> Publication:
    """Writing to a comment's address replies to it."""
    content = await _content(request, [])
    named_by = "replyTo" if "replyTo" in request.options else "target"
    found = await request.site.follow(await _subject(request, named_by))
    parent = found if isinstance(found, Comment) else None
    if "replyTo" in request.options and parent is None:
        raise ToolError("options.replyTo must be a comment's id.")
    document = await request.site.document(found.target.base) if isinstance(found, Comment) else found
    for each in (found, document):
        require_public(each)
    made = blobs.comment(
        request.key, replace(document.hm, version=document.version), content, reply_to=parent
    )
    title = text.title_of(document, document.hm)
    fields = _about(request, blobs.comment_address(made), document.hm)
    fields |= present(title=title, replyTo=parent and str(parent.hm))
    return Publication([made], f"{'Replied' if parent else 'Commented'} on {title}.", fields)


async def update(request: Request) -> Publication:
    old = await _own_comment(request)
    made = blobs.comment_edit(request.key, old, await _content(request, old.content))
    return Publication([made], "Edited the comment.", _about(request, old.hm, old.target.base))


async def delete(request: Request) -> Publication:
    old = await _own_comment(request)
    fields = {"id": str(old.hm), "target": str(old.target.base)}
    return Publication([blobs.comment_edit(request.key, old, [])], "Deleted the comment.", fields)


async def _subject(request: Request, option: str) -> HmId:
    """What the option names, or else the address."""
    address = request.address
    if given := request.options.get(option):
        address = await resolve(request.context, given if "://" in given else f"hm://{given.strip()}")
    return address.comment or address.base


async def _own_comment(request: Request) -> Comment:
    found = await request.site.comment(await _subject(request, "commentId"))
    if found.author != request.key.account_id:
        raise ToolError(f"That comment is by {found.author}. You can change only your own.", 403)
    require_public(found)
    return found


async def _content(request: Request, old: list[BlockNode]) -> list[BlockNode]:
    if not (content := await asyncio.to_thread(revise, old, request.content, ids=True)):
        raise ToolError("Give the comment's text as content.")
    await request.check_links(content, old)
    return content


def _about(request: Request, comment: HmId, document: HmId) -> JsonMap:
    url = text.comment_link(comment, document).on_site(request.site.url)
    return {"id": str(comment), "commentId": comment.comment_id, "url": url, "target": str(document)}
