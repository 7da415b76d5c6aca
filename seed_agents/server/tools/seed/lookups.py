"""The `search`, `query` and `attributes` callables."""

import asyncio

from seed_agents.hypermedia.query import compile_query, joined
from seed_agents.hypermedia.records import Hit
from seed_agents.protocol.ids import HmId, clean_account_id
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.tools.seed import ATTRIBUTES, QUERY, SEARCH
from seed_agents.server.store.rows import present
from seed_agents.server.text import count
from seed_agents.server.tools.context import Binding, ToolContext, ToolError
from seed_agents.server.tools.seed import text

_SEARCH_TYPES = ("keyword", "semantic", "hybrid")
_KIND = "DOCUMENT_ATTRIBUTE_KIND_"


async def search(context: ToolContext, arguments: JsonMap) -> JsonMap:
    found = await context.server.site.search(
        arguments["query"],
        accountUid=_account(arguments.get("accountUid")),
        includeBody=arguments.get("includeBody", True),
        contextSize=arguments.get("contextSize", 48),
        searchType=_SEARCH_TYPES.index(arguments.get("searchType", "hybrid")),
        **_paging(arguments),
    )
    return _results([_hit(each) for each in found.entities], "result", found.next_page_token)


async def query(context: ToolContext, arguments: JsonMap) -> JsonMap:
    filters = [compile_query(arguments["q"])] if arguments.get("q", "").strip() else []
    filters += [arguments["filter"]] if arguments.get("filter") else []
    request = present(filter=joined("and", filters) if filters else None, sort=arguments.get("sort"))
    found = await context.server.site.query(request | _paging(arguments))
    results = [
        {"url": str(each.hm), "title": text.title_of(each, each.hm), "metadata": each.metadata}
        for each in found.documents
    ]
    return _results(results, "document", found.next_page_token)


async def attributes(context: ToolContext, arguments: JsonMap) -> JsonMap:
    request = present(account=_account(arguments.get("account")), prefix=arguments.get("prefix"))
    request |= _paging(arguments)
    if key := arguments.get("key", "").strip():
        return await _values(context, key, arguments.get("kind"), request)
    parent = [step for step in arguments.get("parent", "").strip().split(".") if step]
    found = await context.server.site.attribute_names(
        request | {"parentPath": parent, "recursive": arguments.get("recursive", False)}
    )
    names = [
        {"name": each.name, "kinds": [str(use.get("kind")).removeprefix(_KIND).lower() for use in each.kinds]}
        for each in found.names
    ]
    summary = f"Found {count(len(names), 'key')}."
    return present(summary=summary, names=names, nextPageToken=found.next_page_token or None)


async def _values(context: ToolContext, key: str, kind: str | None, request: JsonMap) -> JsonMap:
    if "pageToken" in request and not kind:
        raise ToolError("Give the `kind` that the token is for.")
    kinds = [kind] if kind else ["string", "int", "bool"]
    ask = context.server.site.attribute_values
    pages = await asyncio.gather(
        *(ask(request | {"path": key.split("."), "kind": _KIND + each.upper()}) for each in kinds)
    )
    values = [_plain(each.get("value", {})) for page in pages for each in page.values]
    result = {"summary": f"{key} has {count(len(values), 'value')}.", "values": values}
    for each, page in zip(kinds, pages, strict=True):
        if page.next_page_token:
            return result | {"kind": each, "nextPageToken": page.next_page_token}
    return result


def _plain(value: JsonMap) -> object:
    return int(value["intValue"]) if "intValue" in value else next(iter(value.values()), None)


def _hit(hit: Hit) -> JsonMap:
    is_comment = hit.type == "comment" and hit.comment_id
    address = HmId.find(f"hm://{hit.comment_id}") if is_comment else None
    within = " / ".join(hit.parent_names) or None
    return present(url=str(address or hit.id.hm), title=hit.title, type=hit.type, within=within)


def _results(results: list[JsonMap], noun: str, token: str) -> JsonMap:
    return present(
        summary=f"Found {count(len(results), noun)}.", results=results, nextPageToken=token or None
    )


def _paging(arguments: JsonMap) -> JsonMap:
    return present(pageSize=arguments.get("pageSize", 20), pageToken=arguments.get("pageToken") or None)


def _account(pasted: str | None) -> str | None:
    return clean_account_id(pasted) if pasted and pasted.strip() else None


BINDINGS = [
    Binding(SEARCH, search, effect="none"),
    Binding(QUERY, query, effect="none"),
    Binding(ATTRIBUTES, attributes, effect="none"),
]
