"""`activity:`: what has happened on the network lately."""

from seed_agents.hypermedia.records import Event, Named
from seed_agents.protocol.ids import clean_account_id
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.times import utc_at
from seed_agents.server.store.rows import present
from seed_agents.server.text import count
from seed_agents.server.tools.context import ToolContext
from seed_agents.server.tools.seed import text
from seed_agents.server.tools.seed.web_links import resolve

LONGEST_EXCERPT = 280
# The feed is filtered by other names than those its events have.
_FILTER_NAMES = {
    "doc-update": ["Ref"],
    "comment": ["Comment"],
    "citation": ["comment/Embed", "comment/Link", "doc/Embed", "doc/Link", "doc/Button"],
    "capability": ["Capability"],
    "contact": ["Contact"],
}


async def read(context: ToolContext, _rest: str, arguments: JsonMap) -> JsonMap:
    options, resource = arguments["options"], None
    if wanted := options.get("resource", "").strip():
        resource = str((await resolve(context, wanted.rstrip("*"))).base) + "*" * wanted.endswith("*")
    kinds = [kind.strip() for kind in options.get("eventTypes", [])]
    page = await context.server.site.events(
        authors=[clean_account_id(each) for each in options.get("authors", [])],
        types=[name for kind in kinds for name in _FILTER_NAMES.get(kind.lower(), [kind])],
        resource=resource,
        page_size=options.get("pageSize", 20),
        page_token=options.get("pageToken") or None,
    )
    return present(
        type="hypermedia_activity",
        summary=f"{count(len(page.events), 'event')}, newest first.",
        events=list(map(_shown, page.events)),
        nextPageToken=page.next_page_token or None,
    )


def _shown(event: Event) -> JsonMap:
    target = Named.from_wire(event.target) if event.target.get("id") else None
    address = event.doc_id or (target and target.id)
    described = event.document or target
    return present(
        type=event.type,
        time=text.when(utc_at(event.event_at_ms)),
        author=event.author and event.author.id.uid,
        authorName=(event.author and event.author.name) or None,
        id=address and str(address.hm.base),
        title=(described and described.name) or None,
        source=event.source and str(event.source.id.hm.base),
        comment=event.comment and str(event.comment.hm),
        excerpt=event.comment and text.excerpt(event.comment.content, LONGEST_EXCERPT),
    )
