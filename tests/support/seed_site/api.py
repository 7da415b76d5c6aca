"""The GET keys of a site's API. Each takes the site and the parsed input."""

from datetime import datetime
from fnmatch import fnmatchcase
from urllib.parse import parse_qs, urlsplit

from seed_agents.protocol.keys import account_id_of
from tests.support.seed_site import views
from tests.support.seed_site.queries import paged


def resource(site, given):
    store, (space, path) = site.store, views.address_of(given["id"])
    query = parse_qs(urlsplit(given["id"]).query, keep_blank_values=True)
    version = None if "l" in query else query.get("v", [None])[0]
    reply = {"id": views.unpacked(space, path, version)}
    if space + path in store.comments:
        found = views.comment(store, space + path, version)
        return reply | ({"type": "comment", "comment": found} if found else {"type": "tombstone"})
    ref, _ = store.current(space, path)
    heads = version.split(".") if version else []
    if ref is None or not all(head in store.signed for head in heads):
        return reply | {"type": "not-found"}
    if (target := ref.get("redirect")) is not None:
        there = views.unpacked(
            account_id_of(target["space"]) if "space" in target else space, target.get("path", "")
        )
        return reply | {
            "type": "redirect",
            "redirectTarget": there,
            "republish": target.get("republish", False),
        }
    if not ref["heads"]:
        return reply | {"type": "tombstone"}
    return reply | {"type": "document", "document": views.document(store, space, path, heads)}


def account(site, given):
    found = views.account(site.store, given["id"])
    return (
        found | {"type": "account"}
        if found["metadata"]
        else {"type": "account-not-found", "uid": given["id"]}
    )


def list_comments(site, given):
    target = given["targetId"]["uid"], "".join(f"/{step}" for step in given["targetId"]["path"] or [])
    found = [
        each for each in views.comments(site.store) if (each["targetAccount"], each["targetPath"]) == target
    ]
    authors = {each["author"]: views.account(site.store, each["author"]) for each in found}
    return {"comments": found[::-1], "authors": authors}


def list_capabilities(site, given):
    def shown(blob):
        who = {
            "issuer": blob["author"],
            "account": blob["author"],
            "delegate": account_id_of(blob["delegate"]),
        }
        return who | {"id": blob["cid"], "role": blob["role"], "path": blob.get("path", "")}

    found = site.store.capabilities_for(*views.address_of(given["targetId"]))
    return {"capabilities": [shown(each) for each in found]}


def list_changes(site, given):
    def shown(blob):
        deps = [str(dep) for dep in blob.get("deps", [])]
        return {
            "id": blob["cid"],
            "author": blob["author"],
            "deps": deps,
            "createTime": views.time_of(blob["ts"]),
        }

    _, heads = site.store.current(*views.address_of(given["targetId"]))
    return {
        "changes": [shown(each) for each in site.store.history(heads)[::-1]],
        "latestVersion": ".".join(heads),
    }


def search(site, given):
    words, hits = given["query"].lower().split(), []

    def consider(kind, space, path, title, content, **more):
        body = [(each["id"], each["text"]) for each in views.every_block(content) if given.get("includeBody")]
        for block, text in [(None, title), *body]:
            if (
                given.get("accountUid") in (None, space)
                and text
                and all(word in text.lower() for word in words)
            ):
                shared = {"icon": "", "parentNames": [], "searchQuery": given["query"], "type": kind}
                hits.append(
                    {"id": views.unpacked(space, path) | {"blockRef": block}, "title": text} | shared | more
                )

    for each in views.documents(site.store):
        consider("document", each["account"], each["path"], each["metadata"].get("name"), each["content"])
    for each in views.comments(site.store):
        consider(
            "comment", each["targetAccount"], each["targetPath"], None, each["content"], commentId=each["id"]
        )
    return paged(hits, "entities", given) | {"searchQuery": given["query"]}


def query(site, given):
    [include] = given["includes"]
    space, parent = include["space"], include.get("path", "")

    def inside(document):
        rest = document["path"].removeprefix(f"{parent}/")
        return rest != document["path"] and (include["mode"] == "AllDescendants" or "/" not in rest)

    def info(document):
        changed = document["updateTime"]
        activity = {"latestCommentId": "", "commentCount": 0, "latestChangeTime": changed, "isUnread": False}
        identity = views.unpacked(space, document["path"])
        return {name: value for name, value in document.items() if name not in ("content", "account")} | {
            "type": "document",
            "id": identity,
            "path": identity["path"],
            "sortTime": datetime.fromisoformat(changed),
            "breadcrumbs": [],
            "activitySummary": activity,
        }

    found = [info(each) for each in views.documents(site.store) if each["account"] == space and inside(each)]
    return {"in": views.unpacked(space, parent), "mode": include["mode"], "results": found}


def list_events(site, given):
    types = [each.lower() for each in given.get("filterEventType", [])]
    found = [
        event
        for kind, about, event in views.events(site.store)
        if (not types or kind.lower() in types)
        and fnmatchcase(about, given.get("filterResource", "*"))
        and event["author"]["id"]["uid"] in given.get("filterAuthors", [event["author"]["id"]["uid"]])
    ]
    if given.get("order") != "observed":
        found.sort(key=lambda event: site.store.signed[event["id"]]["ts"], reverse=True)
    # The token counts from the oldest event, so that new ones do not shift the pages.
    left = int(given["pageToken"].removeprefix("before-")) if given.get("pageToken") else len(found)
    page = found[len(found) - left :][: given.get("pageSize", 30)]
    return {"events": page, "nextPageToken": f"before-{left - len(page)}" if left > len(page) else ""}


def get_domain(site, given):
    known = {
        "registeredAccountUid": site.domains.get(given["domain"]),
        "isGateway": False,
        "status": "success",
    }
    return (
        known
        | dict.fromkeys(("lastCheck", "lastSuccess", "peerId", "lastError"))
        | {"domain": given["domain"]}
    )


KEYS = {
    "Resource": resource,
    "Account": account,
    "ListComments": list_comments,
    "ListCapabilities": list_capabilities,
    "ListChanges": list_changes,
    "Search": search,
    "Query": query,
    "ListEvents": list_events,
    "GetDomain": get_domain,
    "DiscoveryStatus": lambda site, given: {"state": "pending"},
}
