"""Seed content as a model reads it."""

from datetime import datetime

from seed_agents.hypermedia.changes import walk
from seed_agents.hypermedia.markdown import MarkdownLimitError, to_markdown
from seed_agents.hypermedia.records import Comment, Described
from seed_agents.hypermedia.site import Site
from seed_agents.protocol.blocks import BlockNode
from seed_agents.protocol.ids import HmId
from seed_agents.protocol.model import JsonMap
from seed_agents.server.store.rows import present
from seed_agents.server.tools.context import ToolError


def located(site: Site, address: HmId) -> JsonMap:
    """`url` is what to give a person."""
    return {"id": str(address), "url": address.on_site(site.url)}


def title_of(described: Described, address: HmId) -> str:
    return described.name or address.path or "Home"


def when(time: datetime | None) -> str | None:
    return time and time.isoformat(timespec="seconds")


def excerpt(content: list[BlockNode], longest: int) -> str:
    """For a list, which one person's unprintable comment must not spoil."""
    try:
        whole = to_markdown(content)
    except MarkdownLimitError:
        whole = "\n\n".join(node.block.text for node in walk(content))
    return whole if len(whole) <= longest else f"{whole[:longest]}…"


def comment_link(comment: HmId, document: HmId) -> HmId:
    """Sites show a comment beside its document."""
    return HmId(document.account, document.steps, view=f"comments/{comment.comment_id}")


def comment_fields(comment: Comment, author_name: str | None) -> JsonMap:
    return present(
        id=str(comment.hm),
        author=comment.author,
        authorName=author_name or None,
        time=when(comment.create_time),
        replyTo=f"hm://{comment.reply_parent}" if comment.reply_parent else None,
    )


def block_in(content: list[BlockNode], block_id: str, address: HmId) -> BlockNode:
    for node in walk(content):
        if node.block.id == block_id:
            return node
    raise ToolError(f"{address.base} has no block {block_id[:64]}. Read it without the # part.", 404)
