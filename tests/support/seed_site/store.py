"""What a Seed daemon makes of the blobs it is given. It shares no code with what writes them."""

from collections import defaultdict
from dataclasses import dataclass, field
from hashlib import sha256

from seed_agents.protocol import cbor
from seed_agents.protocol.cid import DAG_CBOR, RAW, Cid
from seed_agents.protocol.keys import account_id_of
from seed_agents.protocol.signing import now_ms
from tests.support.seed_site.oracle import verdicts

_BASE = {"type", "signer", "ts", "sig"}
_FIELDS = {
    "Capability": {"delegate", "role", "path", "label", "audience"},
    "Profile": {"name", "avatar", "description", "account", "alias"},
    "Change": {"body", "genesis", "deps", "depth"},
    "Ref": {"genesisBlob", "heads", "generation", "path", "space", "capability", "visibility", "redirect"},
    "Comment": {"space", "path", "version", "body", "replyParent", "threadRoot", "visibility", "id"},
}


class Rejected(Exception):
    pass


def require(condition, fault):
    if not condition:
        raise Rejected(fault)


@dataclass
class State:
    """A document at one version."""

    metadata: dict = field(default_factory=dict)
    blocks: dict = field(default_factory=dict)
    children: dict = field(default_factory=lambda: defaultdict(list))
    parents: dict = field(default_factory=dict)

    def apply(self, op):
        if op["type"] == "ReplaceBlock":
            self.blocks[op["block"]["id"]] = op["block"]
        elif op["type"] == "SetAttributes":
            for attribute in op["attrs"]:
                self._set(self.metadata, attribute["key"], attribute["value"])
        else:
            require(op["type"] in ("MoveBlocks", "DeleteBlocks") and op["blocks"], f"invalid op {op}")
            parent = op.get("parent", "") if op["type"] == "MoveBlocks" else "trash"
            for block in op["blocks"]:
                if block in self.parents:
                    self.children[self.parents[block]].remove(block)
                self.parents[block] = parent
            self.children[parent][:0] = op["blocks"]

    def tree(self, parent=""):
        return [self.blocks[each] | {"children": self.tree(each)} for each in self.children[parent]]

    def _set(self, holder, key, value):
        require(isinstance(value, str | int | None), f"unsupported attribute value {value!r}")
        first, *rest = key
        if rest:
            if not isinstance(holder.get(first), dict):
                holder[first] = {}
            self._set(holder[first], rest, value)
        else:
            holder[first] = value


class Store:
    def __init__(self):
        self.data = {}
        self.signed = {}
        """Decoded blobs by CID, in the order of arrival, each with `cid` and `author` added."""
        self.refs = defaultdict(list)
        self.comments = defaultdict(list)
        self.profiles = {}
        self.capabilities = []
        self.feed = []
        """Refs, comments and capabilities, as they took effect."""

    def add(self, blobs):
        for cid, data in blobs:
            require(Cid.parse(cid).raw[-32:] == sha256(data).digest(), f"{cid} is not the hash of its data")
        new = {cid: data for cid, data in blobs if cid not in self.data}
        structured = [(cid, data) for cid, data in new.items() if Cid.parse(cid).raw[1] == DAG_CBOR]
        for (cid, data), verdict in zip(structured, verdicts(structured), strict=True):
            require("fault" not in verdict, f"{cid}: {verdict.get('fault')}")
            blob = cbor.decode(data)
            unknown = blob.keys() - _BASE - _FIELDS[blob["type"]]
            require(not unknown, f"unknown fields in a {blob['type']}: {unknown}")
            blob |= {"cid": cid, "author": account_id_of(blob["signer"]), "recordId": verdict["commentId"]}
            blob["observed"] = now_ms()
            getattr(self, f"_add_{blob['type'].lower()}")(blob)
            self.signed[cid] = blob
        self.data |= new

    def current(self, space, path):
        """The ref that decides what is at the address, and the heads of all its generation merged."""
        if not (refs := self.refs.get((space, path))):
            return None, []
        last = max(reversed(refs), key=lambda ref: (ref.get("generation", 0), ref["ts"]))
        peers = [ref for ref in refs if ref.get("generation") == last.get("generation")]
        heads = {str(head) for ref in peers for head in ref["heads"]}
        covered = {str(dep) for change in self.history(heads) for dep in change.get("deps", [])}
        return last, sorted(heads - covered) if last["heads"] else []

    def history(self, heads):
        found, waiting = {}, list(heads)
        while waiting:
            if (cid := str(waiting.pop())) not in found:
                found[cid] = self.signed[cid]
                waiting += found[cid].get("deps", [])
        return sorted(found.values(), key=lambda change: change["ts"])

    def state(self, heads):
        state = State()
        for change in self.history(heads):
            for op in change.get("body", {}).get("ops", []):
                state.apply(op)
        return state

    def file(self, cid):
        data = self.data[cid]
        if Cid.parse(cid).raw[1] == RAW:
            return data
        # Links come first in a DAG-PB node: tag, length, then the hash as its first field.
        parts = []
        while data[0] == 0x12:
            parts.append(self.file(str(Cid(data[4 : 4 + data[3]]))))
            data = data[2 + data[1] :]
        return b"".join(parts)

    def _add_change(self, change):
        require(
            bool(change.get("genesis")) == bool(change.get("deps")), "a genesis without deps, or the reverse"
        )
        for dep in change.get("deps", []):
            require(parent := self.signed.get(str(dep)), f"missing dependency {dep}")
            require(change["ts"] > parent["ts"], "ts must be greater than that of a dependency")
            require(
                change["depth"] > parent.get("depth", 0), "depth must be greater than that of a dependency"
            )
            require(str(change["genesis"]) == str(parent.get("genesis", dep)), "a different genesis")
        for op in change.get("body", {}).get("ops", []):
            State().apply(op)

    def _add_ref(self, ref):
        space, path = account_id_of(ref.get("space", ref["signer"])), ref.get("path", "")
        require(path or ref["heads"], "redirects or tombstones on home documents are not allowed")
        require(ref.get("genesisBlob"), "a ref needs a genesis")
        require(not path or (path.startswith("/") and not path.endswith("/")), f"invalid path {path}")
        require(all(str(head) in self.signed for head in ref["heads"]), "a head is missing")
        # A daemon keeps a ref that it has no capability for, and says nothing.
        if ref["author"] == space or any(
            account_id_of(each["delegate"]) == ref["author"] for each in self.capabilities_for(space, path)
        ):
            ref["at"] = space, path
            self.refs[space, path].append(ref)
            self.feed.append(ref)

    def capabilities_for(self, space, path):
        return [
            each
            for each in self.capabilities
            if each["author"] == space and f"{path}/".startswith(each.get("path", "") + "/")
        ]

    def _add_comment(self, comment):
        require("threadRoot" in comment or "replyParent" not in comment, "a reply needs a thread root")
        for link in ("threadRoot", "replyParent"):
            require(link not in comment or str(comment[link]) in self.signed, f"{link} is missing")
        comment["recordId"] = comment["recordId"] or f"{comment['author']}/{comment['id']}"
        comment["at"] = account_id_of(comment.get("space", comment["signer"])), comment.get("path", "")
        self.comments[comment["recordId"]].append(comment)
        self.comments[comment["recordId"]].sort(key=lambda version: version["ts"])
        self.feed.append(comment)

    def _add_profile(self, profile):
        require(profile.get("name") or profile.get("alias"), "a profile needs a name")
        account = account_id_of(profile.get("account", profile["signer"]))
        if profile["ts"] >= self.profiles.get(account, profile)["ts"]:
            self.profiles[account] = profile

    def _add_capability(self, capability):
        capability["at"] = capability["author"], capability.get("path", "")
        self.capabilities.append(capability)
        self.feed.append(capability)
