"""Reading `hm://`: documents, comments, and the views that follow `/:`."""

import asyncio
from dataclasses import replace

from seed_agents.hypermedia.markdown import to_markdown
from seed_agents.hypermedia.records import Comment, Document
from seed_agents.hypermedia.site import Site
from seed_agents.protocol.blocks import BlockNode
from seed_agents.protocol.ids import HmId, is_account_id
from seed_agents.protocol.model import JsonMap
from seed_agents.server.store.rows import present
from seed_agents.server.text import count
from seed_agents.server.tools.context import ToolContext, ToolError
from seed_agents.server.tools.paging import page_of_items, page_of_text
from seed_agents.server.tools.seed import text
from seed_agents.server.tools.seed.versions import last_seen

LONGEST_LISTED_COMMENT = 4000


async def read(context: ToolContext, _rest: str, arguments: JsonMap) -> JsonMap:
    return await read_from(context, context.server.site, HmId.parse(arguments["address"]), arguments)


async def read_from(context: ToolContext, site: Site, address: HmId, arguments: JsonMap) -> JsonMap:
    address, offset = await site.with_account(address), arguments["options"].get("offset", 0)
    match (address.view or "").split("/"):
        case [""]:
            result = await _resource(context, site, address, arguments)
        case _ if address.comment:
            result = await _resource(context, site, address.comment, arguments)
        case ["comments" | "discussions"]:
            result = await _comments(site, await site.document(address), offset)
        case ["directory"]:
            result = await _directory(site, address.base, offset)
        case ["attributes"]:
            result = _about(site, "attributes", found := await site.document(address), view="attributes")
            result |= {"summary": f"The attributes of {result['title']}.", "metadata": found.metadata}
        case ["profile", *shown]:
            result = await _profile(site, shown[0] if shown else address.account)
        case _:
            raise ToolError(
                "The views that can be read are /:directory, /:comments, /:attributes and /:profile."
            )
    return result | {"requestedId": arguments["address"], "server": site.url}


async def _resource(context: ToolContext, site: Site, address: HmId, arguments: JsonMap) -> JsonMap:
    found = await site.follow(address)
    if isinstance(found, Comment):
        result = await _comment(site, found)
    else:
        # The parts of a long document have to come from one version of it.
        seen = (
            arguments["options"].get("offset") and not address.version and await last_seen(context, found.hm)
        )
        if seen and seen != found.version:
            found = await site.document(replace(found.hm, version=seen))
        result = _about(
            site, "document", found, version=address.version and found.version, block=address.block
        )
        moved = f" It has moved to {found.hm}." if found.hm != address.base else ""
        result |= {"summary": f"Read {result['title']}.{moved}", "metadata": found.metadata}
    return result | await asyncio.to_thread(_content, found.content, address, arguments)


def _content(content: list[BlockNode], address: HmId, arguments: JsonMap) -> JsonMap:
    offset, quoted = arguments["options"].get("offset", 0), None
    if address.block:
        content = [text.block_in(content, address.block.id, address)]
        quoted = address.block.span and content[0].block.text[slice(*address.block.span)]
    if arguments.get("format") == "json":
        return page_of_items("blocks", [node.to_wire() for node in content], offset)
    return page_of_text("markdown", to_markdown(content, ids=True), offset) | present(quoted=quoted)


def _about(site: Site, kind: str, document: Document, **more: object) -> JsonMap:
    return text.located(site, replace(document.hm, **more)) | {
        "type": f"hypermedia_{kind}",
        "title": text.title_of(document, document.hm),
        "version": document.version,
    }


async def _comment(site: Site, comment: Comment) -> JsonMap:
    author = await site.account(comment.author)
    name = author and author.name
    return text.comment_fields(comment, name) | {
        "type": "hypermedia_comment",
        "summary": f"A comment on {comment.target.base}.",
        "title": f"Comment by {name or comment.author}",
        "url": text.comment_link(comment.hm, comment.target).on_site(site.url),
        "target": str(comment.target.base),
    }


async def _comments(site: Site, document: Document, offset: int) -> JsonMap:
    discussion = await site.comments(document.hm)

    def shown(comment: Comment) -> JsonMap:
        author = discussion.authors.get(comment.author)
        fields = text.comment_fields(comment, author and author.name)
        return fields | {"markdown": text.excerpt(comment.content, LONGEST_LISTED_COMMENT)}

    def page() -> JsonMap:
        ordered = sorted(
            discussion.comments, key=lambda each: each.create_time.timestamp() if each.create_time else 0
        )
        return page_of_items("comments", list(map(shown, ordered)), offset)

    result = _about(site, "comments", document, view="comments")
    summary = f"{result['title']} has {count(len(discussion.comments), 'comment')}."
    return result | {"summary": summary} | await asyncio.to_thread(page)


async def _directory(site: Site, address: HmId, offset: int) -> JsonMap:
    # Documents can sit under a path that has none of its own. With neither, say what became of it.
    if (
        not (children := await site.directory(address))
        and (moved := (await site.document(address)).hm) != address
    ):
        address, children = moved, await site.directory(moved)
    listed = [
        present(id=str(each.hm), title=text.title_of(each, each.hm), updated=text.when(each.update_time))
        for each in sorted(children, key=lambda each: each.hm.steps)
    ]
    return text.located(site, replace(address, view="directory")) | {
        "type": "hypermedia_directory",
        "summary": f"{address} has {count(len(listed), 'document')} directly under it.",
        **page_of_items("documents", listed, offset),
    }


async def _profile(site: Site, account_id: str) -> JsonMap:
    if not is_account_id(account_id) or (found := await site.account(account_id)) is None:
        raise ToolError(f"{site.url} has no profile for {account_id[:64]}.", 404)
    return text.located(site, HmId(found.id.uid, view="profile")) | {
        "type": "hypermedia_profile",
        "summary": f"The profile of {found.name or account_id}.",
        "title": found.name or account_id,
        "metadata": found.metadata,
    }
