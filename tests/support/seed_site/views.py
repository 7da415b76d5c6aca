"""The store's contents in the shapes that a site's API gives them."""

from datetime import UTC, datetime

from seed_agents.protocol.keys import account_id_of

_OWN = {"id", "type", "text", "link", "annotations", "children", "starts", "ends"}


def time_of(ts):
    return datetime.fromtimestamp(ts / 1000, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def unpacked(space, path="", version=None):
    absent = dict.fromkeys(("blockRef", "blockRange", "hostname", "scheme"))
    known = {"id": f"hm://{space}{path}", "uid": space, "path": path.split("/")[1:], "version": version}
    return known | absent | {"latest": version is None}


def address_of(url):
    space, slash, path = url.removeprefix("hm://").partition("#")[0].partition("?")[0].partition("/")
    return space, (slash + path).rstrip("/")


def nested(blocks):
    def with_attributes(flat, **defaults):
        own = {name: value for name, value in flat.items() if name in _OWN - {"children"}}
        return defaults | own | {"attributes": {k: v for k, v in flat.items() if k not in _OWN}}

    def node(flat):
        marks = [with_attributes(each, link="") for each in flat.get("annotations", [])]
        block = with_attributes(flat, text="", link="") | {"annotations": marks}
        return {"block": block, "children": nested(flat.get("children", []))}

    return [node(each) for each in blocks]


def every_block(nodes):
    for node in nodes:
        yield node["block"]
        yield from every_block(node["children"])


def document(store, space, path, heads=None):
    """None unless there is a live document there."""
    ref, latest = store.current(space, path)
    if not (heads := heads or latest):
        return None
    history, state = store.history(heads), store.state(heads)
    return {
        "account": space,
        "path": path,
        "version": ".".join(heads),
        "genesis": history[0]["cid"],
        "authors": sorted({change["author"] for change in history}),
        "createTime": time_of(history[0]["ts"]),
        "updateTime": time_of(history[-1]["ts"]),
        "metadata": state.metadata,
        "content": nested(state.tree()),
        "generationInfo": {"genesis": history[0]["cid"], "generation": str(ref.get("generation", 0))},
        "visibility": "PUBLIC",
    }


def documents(store):
    return [found for space, path in list(store.refs) if (found := document(store, space, path))]


def comment(store, record_id, version=None):
    """None unless there is such a comment and it is not deleted."""
    versions = store.comments.get(record_id)
    blob = versions and (store.signed.get(version) or versions[-1])
    if not blob or not blob["body"]:
        return None
    thread = {}
    for link in ("threadRoot", "replyParent"):
        linked = store.signed.get(str(blob.get(link, blob.get("threadRoot"))), {})
        thread |= {link: linked.get("recordId", ""), f"{link}Version": linked.get("cid", "")}
    return thread | {
        "id": record_id,
        "version": blob["cid"],
        "author": blob["author"],
        "targetAccount": blob["at"][0],
        "targetPath": blob["at"][1],
        "targetVersion": ".".join(map(str, blob.get("version", []))),
        "content": nested(blob["body"]),
        "createTime": time_of(versions[0]["ts"]),
        "updateTime": time_of(blob["ts"]),
        "visibility": "PUBLIC",
    }


def comments(store):
    return [found for record_id in store.comments if (found := comment(store, record_id))]


def account(store, account_id):
    """`{id, metadata}`; the metadata is None for an account that has published nothing."""
    profile = store.profiles.get(account_id, {})
    if "alias" in profile:
        return account(store, account_id_of(profile["alias"]))
    home = document(store, account_id, "")
    names = {"name": "name", "avatar": "icon", "description": "summary"}
    own = {shown: profile[stored] for stored, shown in names.items() if stored in profile}
    return {"id": unpacked(account_id), "metadata": (home["metadata"] if home else {}) | own or None}


def named(store, space, path, version=None):
    found = document(store, space, path)
    return {"id": unpacked(space, path, version), "metadata": found["metadata"] if found else {}}


def events(store):
    """The feed, newest first. Each comes with the type and the resource that the daemon filters by."""
    for blob in reversed(store.feed):
        author = account(store, blob["author"])
        shared = {"id": blob["cid"], "author": author, "time": time_of(blob["ts"])}
        shared["eventAtMs"] = max(blob["ts"], blob["observed"] // 1000 * 1000)
        resource = unpacked(*blob["at"])["id"]
        for kind, feed_id, fields in _events_of(store, blob):
            about = fields["target"]["id"]["id"] if fields["type"] == "citation" else resource
            yield kind, about, shared | fields | {"feedEventId": feed_id}


def _events_of(store, blob):
    own_id = f"blob-{blob['cid']}"
    if blob["type"] == "Capability":
        delegates = [account(store, account_id_of(blob["delegate"]))]
        yield (
            "Capability",
            own_id,
            {"type": "capability", "delegates": delegates, "target": named(store, *blob["at"])},
        )
    elif blob["type"] == "Ref" and blob["heads"]:
        found = document(store, *blob["at"], [str(head) for head in blob["heads"]])
        change = store.signed[str(blob["heads"][-1])]
        written = [op["block"] for op in change.get("body", {}).get("ops", []) if "block" in op]
        yield from _citations(store, change["cid"], "doc", nested(written), blob["at"], None)
        identity = unpacked(*blob["at"], found["version"])
        yield "Ref", own_id, {"type": "doc-update", "docId": identity, "document": found}
    elif blob["type"] == "Comment" and (found := comment(store, blob["recordId"], blob["cid"])):
        yield from _citations(store, blob["cid"], "comment", found["content"], blob["at"], found)
        parent = comment(store, found["replyParent"])
        fields = {
            "type": "comment",
            "comment": found,
            "commentId": unpacked(*address_of(found["id"])),
            "target": named(store, *blob["at"], found["targetVersion"]),
            "replyingComment": parent,
            "replyParentAuthor": parent and account(store, parent["author"]),
            "replyCount": 0,
        }
        yield "Comment", own_id, fields


def _citations(store, cid, kind, content, source, said):
    for block in every_block(content):
        for holder in (block, *block["annotations"]):
            if holder["link"].startswith("hm://"):
                target = named(store, *address_of(holder["link"]))
                fields = {"citationType": kind[0], "source": named(store, *source), "target": target}
                feed_id = f"mention-{cid}--{target['id']['id']}"
                yield (
                    f"{kind}/{holder['type']}",
                    feed_id,
                    {"type": "citation", "id": cid, "comment": said} | fields,
                )
