"""A Seed site on loopback. It keeps what is published, checked by Seed's own package, and serves it back."""

import threading
from contextlib import contextmanager
from io import BytesIO

from seed_agents.hypermedia import blobs
from seed_agents.hypermedia.changes import content_ops, metadata_ops
from seed_agents.hypermedia.files import file_blobs
from seed_agents.hypermedia.markdown import to_blocks
from seed_agents.hypermedia.records import Comment, Document
from seed_agents.hypermedia.site import Site
from seed_agents.net import Policy
from seed_agents.protocol.cid import Cid
from seed_agents.protocol.ids import HmId
from seed_agents.protocol.keys import KeyPair
from seed_agents.protocol.signing import now_ms, sign_map
from tests.support.loopback import LoopbackServer
from tests.support.sdk import require_sdk
from tests.support.seed_site import views
from tests.support.seed_site.http import Handler
from tests.support.seed_site.store import Store


class SeedSite:
    """Helpers take addresses as `HmId` or text, and content as markdown or blocks."""

    def __init__(self):
        require_sdk()
        self.store = Store()
        self.lock = threading.RLock()
        self.is_on = True
        self.registered = None
        """The account whose documents are at the site's own paths, as on a custom domain."""
        self.domains = {}
        """The account that each domain stands for in `hm://<domain>/…`."""
        self.requests = []
        """(method, path, parameters)"""
        self.batches = []
        """The CIDs in each request to publish."""
        self.objections = []
        self.before_reply = lambda path: None
        self._server = LoopbackServer(Handler)
        self._server.site = self
        self.host = self._server.host
        self.url = f"http://{self.host}"
        self.server_settings = {"hm_server_url": self.url, "ipfs_server_url": self.url}

    def client(self):
        return Site(self.url, Policy(frozenset([self.host])))

    def close(self):
        self._server.close()

    @contextmanager
    def off(self):
        """Meanwhile it hangs up on every request."""
        self.is_on = False
        try:
            yield
        finally:
            self.is_on = True

    def publish(self, *made):
        with self.lock:
            self.store.add([(str(blob.cid), blob.data) for blob in made])

    def publish_account(self, name, key=None, **profile):
        """Returns the key. `profile` is `avatar` and `description`."""
        key = key or KeyPair.generate()
        self.publish(blobs.profile(key, name, **profile))
        return key

    def publish_document(self, key, path, content="", *, space=None, **metadata):
        """Creates the document, or adds a version to it. Returns its `HmId`, without a version."""
        address = HmId.at(space or key.account_id, path)
        old = self.document(address)
        ops = metadata_ops(old.metadata if old else {}, metadata)
        ops += content_ops(old.content if old else [], _blocks(content))
        ts = self._next_time(address)
        if old:
            genesis, heads = Cid.parse(old.genesis), blobs.heads_of(old.version)
            depth = max(self.store.signed[str(head)].get("depth", 0) for head in heads) + 1
            change = blobs.change(key, ops, genesis=genesis, deps=heads, depth=depth, ts=ts)
        else:
            change = blobs.change(key, ops, ts=ts)
            genesis = change.cid
        generation = old.generation_info.generation if old else ts
        self.publish(change, blobs.ref(key, address, genesis, [change.cid], generation, ts=ts))
        return address

    def remove_document(self, key, address, *, redirect=None):
        """Deletes it, or makes it a redirect."""
        address, genesis = _id(address), blobs.home_genesis(key).cid
        ts = self._next_time(address)
        self.publish(blobs.ref(key, address, genesis, [], ts, redirect=redirect and _id(redirect), ts=ts))

    def publish_comment(self, key, target, content, *, reply_to=None, ts=None):
        """Returns the `Comment`, which `reply_to` takes. `<hm://account>` in the markdown is a mention."""
        found = self.document(target)
        at = HmId.at(found.account, found.path, found.version)
        blob = blobs.comment(key, at, _blocks(content), reply_to=reply_to, ts=ts)
        self.publish(blob)
        return Comment.from_wire(views.comment(self.store, self.store.signed[str(blob.cid)]["recordId"]))

    def publish_file(self, content):
        """Returns its `ipfs://` address, which opens once something published links to it."""
        self.publish(*(made := list(file_blobs(BytesIO(content)))))
        return f"ipfs://{made[-1].cid}"

    def allow(self, owner, delegate, path="", role="WRITER"):
        """Lets the key `delegate` write in the owner's space."""
        fields = {"type": "Capability", "delegate": delegate.principal, "role": role, "ts": now_ms()}
        self.publish(blobs.Blob.of(sign_map(fields | ({"path": path} if path else {}), owner)))

    def document(self, address):
        """The `Document` that is there now, or None."""
        with self.lock:
            found = views.document(self.store, _id(address).account, _id(address).path)
        return found and Document.from_wire(found)

    def comments(self, address):
        """The `Comment`s on a document, oldest first."""
        with self.lock:
            found = [Comment.from_wire(each) for each in views.comments(self.store)]
        return [each for each in found if each.target.base == _id(address).base]

    def profile(self, account_id):
        """`name`, `icon` and `summary`, or None."""
        with self.lock:
            return views.account(self.store, account_id)["metadata"]

    def _next_time(self, address):
        return max(
            [now_ms(), *(ref["ts"] + 1 for ref in self.store.refs.get((address.account, address.path), []))]
        )


def _id(address):
    return HmId.parse(address) if isinstance(address, str) else address


def _blocks(content):
    return to_blocks(content) if isinstance(content, str) else content
