"""The views of reading, publishing and searching on the Seed network, from our server or Seed's own."""

import re

from seed_agents.protocol.ids import HmId, short_account_id
from seed_agents.state.transcript.fields import Fields, as_text, in_brief
from seed_agents.state.transcript.tools.view import (
    MAX_PART_TEXT,
    Call,
    View,
    data,
    error,
    item,
    listing,
    note,
    prose,
    tally,
)
from seed_agents.state.wording import file_size
from seed_agents_ui.parts import Item, Part

_ID_MARK = re.compile(r" ?<!-- (?:id|col|end):[^>\n]{1,400}-->")
_READINGS = {
    "directory": "List",
    "comments": "Read comments",
    "attributes": "Read attributes",
    "profile": "Read profile",
}
_WRITINGS = {
    "document": "Publish",
    "document.create": "Publish",
    "update": "Update",
    "move": "Move",
    "fork": "Fork",
    "redirect": "Redirect",
    "delete": "Delete",
    "comment": "Comment on",
    "comment.create": "Comment on",
    "comment.update": "Edit comment",
    "comment.delete": "Delete comment",
    "profile.update": "Update profile",
}
_EVENTS = {
    "comment": "commented on",
    "doc-update": "updated",
    "citation": "linked to",
    "capability": "shared",
}


def read(call: Call) -> View | None:
    output, asked = call.output, call.input.text("address").strip()
    if asked.lower().startswith("activity:") and (
        not output.raw or output.text("type") == "hypermedia_activity"
    ):
        events = [_event(call, event) for event in output.each("events")]
        parts = [data("Options", call.input.get("options")), listing("", events)]
        return View("Seed activity", parts, outcome=tally(events, "event") if output.raw else "")
    if not (target := output.text("id")).startswith("hm://"):
        return View(_brief(asked)) if asked.startswith("hm://") and not output.raw else None
    documents = [_linked(call, each.text("title"), each.text("id")) for each in output.each("documents")]
    comments = [_comment(call, each) for each in output.each("comments")]
    kind, href = output.text("type").removeprefix("hypermedia_"), _href(call, target)
    is_list = "documents" in output or "comments" in output
    shown = listing("", documents + comments) or _document(output.text("markdown"))
    return View(
        output.text("title") or _brief(target),
        [
            listing("", [item(target, href, "" if asked == target else f"from {asked}")]),
            shown or (note(output.text("summary")) if is_list else None),
            None
            if shown or is_list
            else data("Output", output.get("blocks") or output.get("metadata") or output.raw),
        ],
        outcome=tally(documents + comments, "comment" if "comments" in output else "document")
        if is_list
        else "",
        href=href,
        label=_READINGS.get(kind, ""),
    )


def write(call: Call) -> View | None:
    output, options, asked = call.output, call.input.map("options"), call.input.text("address").strip()
    if asked.lower().startswith("ipfs://"):
        return _file(call)
    if not asked.lower().startswith("hm://"):
        return None
    action = (
        output.text("command")
        or options.text("action")
        or ("delete" if options.get("delete") else "document")
    )
    label = _WRITINGS.get(action) or _WRITINGS.get(action.removeprefix("document."), "Write")
    if label == "Comment on" and (options.text("replyTo") or output.text("replyTo")):
        label = "Reply on"
    refused, dry = output.text("type") == "hypermedia_write_error", call.input.get("dryRun") is True
    target = output.text("commentUrl", "destination", "id") or asked
    href = _href(call, target) if output.raw and not (refused or dry or label.startswith("Delete")) else ""
    signer = output.map("signer").text("profileName", "publicKey")
    return View(
        output.text("title", "targetName") or options.text("name") or _brief(output.text("target") or target),
        [
            listing("", [item(target, href, f"as {signer}" if signer else ""), *_others(call)]),
            _document(call.input.text("content")),
            data("Attributes", options.get("metadata") or options.get("input")),
            (error if refused else note)(output.text("message")),
        ],
        outcome="Dry run" if dry else "No change" if output.get("unchanged") else "",
        href=href,
        label=label,
        status="failed" if refused else "",
    )


def found(call: Call) -> View:
    hits = [
        _linked(call, hit.text("title"), hit.text("url"), hit.text("within") or _attributes_of(hit))
        for hit in call.output.each("results")
    ]
    return _looked_up(call, call.input.text("query", "q") or "All documents", hits, "result")


def attributes(call: Call) -> View:
    names = [
        item(each.text("name"), aside=", ".join(as_text(kind.raw, 20) for kind in each.each("kinds")))
        for each in call.output.each("names")
    ]
    values = [item(as_text(each.raw, 200)) for each in call.output.each("values")]
    key = call.input.text("key")
    return _looked_up(call, key or "All keys", names + values, "value" if key else "key")


def _looked_up(call: Call, subject: str, items: list[Item], noun: str) -> View:
    if not call.output.raw:
        return View(subject)
    shown = listing("", items) or prose("", call.output.text("markdown")) or note("Nothing was found.")
    return View(subject, [shown], outcome=tally(items, noun))


def _document(markdown: str) -> Part | None:
    """Block ids are there for the model."""
    return prose("", _ID_MARK.sub("", markdown[:MAX_PART_TEXT]))


def _file(call: Call) -> View:
    output, options = call.output, call.input.map("options")
    address = output.text("url")
    parts: list[Part | None] = [listing("", [item(address)] if address else []), note(output.text("summary"))]
    subject = output.text("path", "name") or options.text("fromPath", "fromAttachment")
    return View(subject, parts, outcome=file_size(output.number("size")), label="Publish file")


def _others(call: Call) -> list[Item]:
    roles = {"from": "source", "to": "destination", "replyTo": "the comment answered"}
    return [
        item(address, call.links.outside(address), role)
        for name, role in roles.items()
        if (address := call.output.text(name))
    ]


def _event(call: Call, event: Fields) -> Item:
    what = event.text("title") or _brief(event.text("id"))
    said = f"{_author(event)} {_EVENTS.get(event.text('type'), event.text('type'))} {what}"
    return item(said, call.links.outside(event.text("comment", "id")), detail=event.text("excerpt"))


def _comment(call: Call, comment: Fields) -> Item:
    role = "reply" if comment.text("replyTo") else ""
    return item(_author(comment), call.links.outside(comment.text("id")), role, comment.text("markdown"))


def _author(fields: Fields) -> str:
    return fields.text("authorName") or short_account_id(fields.text("author"))


def _linked(call: Call, title: str, address: str, detail: str = "") -> Item:
    return item(title or _brief(address), call.links.outside(address), _brief(address), detail)


def _attributes_of(hit: Fields) -> str:
    metadata = hit.get("metadata")
    return in_brief({k: v for k, v in metadata.items() if k != "name"}) if isinstance(metadata, dict) else ""


def _href(call: Call, target: str) -> str:
    """The site that the server publishes to has it at once."""
    return call.links.outside(call.output.text("url") or target)


def _brief(address: str) -> str:
    """An account id would fill the line."""
    parsed = HmId.find(address[:4096])
    if parsed is None or parsed.names_a_domain:
        return address
    return str(parsed).partition("?")[0].replace(parsed.account, short_account_id(parsed.account))
