"""The feed's events, cut down to what is matched on and what a model or script is given."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from seed_agents.hypermedia.changes import walk
from seed_agents.hypermedia.markdown import to_markdown
from seed_agents.hypermedia.records import Comment, Described, Event
from seed_agents.protocol import cbor
from seed_agents.protocol.ids import HmId
from seed_agents.protocol.model import JsonMap
from seed_agents.server.store.rows import present
from seed_agents.server.text import one_line

LONGEST_TEXT = 8000
LONGEST_NAME = 80
LARGEST_EVENT = 64 * 1024


@dataclass(frozen=True)
class Activity:
    type: str
    key: str
    """The same for every event that one blob gives rise to."""
    at: int
    author: str
    resource: str
    """The document that was edited, was commented on, or holds the link."""
    mentions: frozenset[str]
    thread: str | None
    event: JsonMap

    def summary(self, *, as_mention: bool = False) -> str:
        who = self.event["author"]["metadata"].get("name") or "Someone"
        title = f"“{self.event['title']}”" if "title" in self.event else one_line(self.resource)
        if as_mention:
            return f"{who} mentioned the account {'in a comment on' if self.thread else 'in'} {title}"
        return f"{who} {'commented on' if self.thread else 'edited'} {title}"


def activity_of(event: Event) -> Activity | None:
    """None for what nothing can wait for. Anyone may have written it, so nothing in it may stop the feed."""
    try:
        found = _read(event)
        return found if found and len(cbor.encode(found.event)) <= LARGEST_EVENT else None
    except (ValueError, RecursionError):
        return None


def _read(event: Event) -> Activity | None:
    if event.type == "comment" and event.comment:
        return _comment(event, event.comment)
    if event.type == "doc-update" and event.doc_id:
        return _activity(event, event.doc_id.hm, event.document, "docId")
    # A link in a comment is also a citation, but the comment's own event has more to go on.
    if event.type == "citation" and event.citation_type == "d" and event.source:
        mentions = _accounts_among([str((event.target.get("id") or {}).get("id"))])
        return _activity(event, event.source.id.hm, event.source, "docId", mentions)
    return None


def _comment(event: Event, comment: Comment) -> Activity | None:
    marks = (mark for node in walk(comment.content) for mark in node.block.annotations)
    return _activity(
        event,
        comment.target,
        Described.from_wire(event.target),
        "targetId",
        _accounts_among(mark.link or "" for mark in marks if mark.type == "Embed"),
        comment.thread_root or comment.id,
        commentId={"id": f"hm://{comment.id}"},
        comment=present(
            id=comment.id, threadRoot=comment.thread_root or None, replyParent=comment.reply_parent or None
        ),
        text=to_markdown(comment.content)[:LONGEST_TEXT],
    )


def _activity(
    event: Event,
    address: HmId,
    document: Described | None,
    id_field: str,
    mentions: frozenset[str] = frozenset(),
    thread: str | None = None,
    **details: Any,
) -> Activity | None:
    if event.author is None:
        return None
    author, resource, feed_id = (
        event.author.id.uid,
        f"hm://{address.account}{address.path}",
        event.feed_event_id,
    )
    shown = present(
        type=event.type,
        feedEventId=feed_id,
        eventAtMs=event.event_at_ms,
        author={"id": {"uid": author}, "metadata": present(name=_name_of(event.author))},
        resource=str(address.base),
        title=document and _name_of(document),
        mentions=sorted(mentions)[:32] or None,
        **{id_field: {"id": str(address.base)}},
        **details,
    )
    key = f"blob-{feed_id.split('-')[1]}" if feed_id.startswith("mention-") else feed_id
    return Activity(event.type, key, event.event_at_ms, author, resource, mentions, thread, shown)


def _accounts_among(links: Iterable[str]) -> frozenset[str]:
    found = filter(None, map(HmId.find, links))
    return frozenset(each.account for each in found if not each.steps and each.view in (None, "profile"))


def _name_of(item: Described) -> str | None:
    return one_line(item.name)[:LONGEST_NAME] or None
