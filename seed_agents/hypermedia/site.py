"""A client for the HTTP API that every Seed site serves.

A site that gives no usable answer raises `Unreachable`; one that says no raises `Refusal`.
"""

import asyncio
import json
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any, Literal, Self, TypeVar

import httpx2

from seed_agents.hypermedia import records as r
from seed_agents.hypermedia.blobs import Blob
from seed_agents.hypermedia.guide import GUIDE_DOMAIN
from seed_agents.net import Policy, TooLarge, body_of, http_client
from seed_agents.protocol import cbor
from seed_agents.protocol.errors import Malformed, Refusal, Unreachable
from seed_agents.protocol.ids import HmId, is_account_id
from seed_agents.protocol.model import JsonMap, WireModel
from seed_agents.settings import Settings

MAX_REDIRECTS = 8
MAX_REPLY_BYTES = 32 << 20
# A daemon takes 4 MiB in one request.
BATCH_BYTES = 3 << 20
_SECONDS = 60
_Record = TypeVar("_Record", bound=WireModel)


class Site:
    def __init__(
        self, url: str, policy: Policy, *, ipfs_url: str | None = None, guide_account: str | None = None
    ) -> None:
        self._guide_account = guide_account
        self.url = url.rstrip("/")
        self.ipfs_url = (ipfs_url or url).rstrip("/")
        self.policy = policy
        self._http = http_client(policy, timeout=httpx2.Timeout(30, connect=5))

    @classmethod
    def configured(cls, settings: Settings) -> Self:
        """The operator named these hosts, so they may be private. Where they redirect to may not."""
        urls = [httpx2.URL(url) for url in (settings.hm_server_url, settings.ipfs_server_url) if url]
        hosts = frozenset(url.netloc.decode() for url in urls)
        return cls(
            settings.hm_server_url,
            Policy(hosts),
            ipfs_url=settings.ipfs_server_url,
            guide_account=settings.guide_account,
        )

    async def resource(self, address: HmId) -> r.Resource:
        """What is at exactly this address, which may be nothing or a redirect."""
        wanted = replace(await self.with_account(address), block=None, view=None)
        query = f"?v={wanted.version}" if wanted.version and not wanted.latest else ""
        # Sites do not percent-decode the path inside an id.
        return await self._get(r.Resource, "Resource", id=f"hm://{wanted.account}{wanted.path}{query}")

    async def follow(self, address: HmId) -> r.Document | r.Comment:
        """The document or comment, wherever it has moved to. Anything else is a `Refusal` that says why."""
        visited = [address]
        while len(visited) <= MAX_REDIRECTS:
            found = await self.resource(visited[-1])
            if content := found.document or found.comment:
                return content
            if found.redirect_target is None:
                raise self._absent(found, visited)
            visited.append(replace(found.redirect_target.hm, version=address.version, latest=address.latest))
            if visited[-1].base in [each.base for each in visited[:-1]]:
                raise Refusal(f"{address.base} redirects in a loop: {_chain(visited)}.", 508)
        raise Refusal(f"{address.base} redirects more than {MAX_REDIRECTS} times.", 508)

    async def document(self, address: HmId) -> r.Document:
        if isinstance(found := await self.follow(address), r.Comment):
            raise Refusal(f"{address.base} is a comment, not a document.")
        return found

    async def comment(self, address: HmId) -> r.Comment:
        if isinstance(found := await self.follow(address), r.Document):
            raise Refusal(f"{address.base} is a document, not a comment.")
        return found

    async def with_account(self, address: HmId) -> HmId:
        """Puts the account in place of a domain. Only this site is asked, never the domain."""
        if not address.names_a_domain:
            return address
        if self._guide_account and address.account == GUIDE_DOMAIN:
            return replace(address, account=self._guide_account)
        if address.account == httpx2.URL(self.url).host:
            found = await self._json("GET", "/hm/api/config")
        else:
            found = await self._call("GetDomain", domain=address.account, forceCheck=True)
        if not is_account_id(account := str(found.get("registeredAccountUid"))):
            raise Refusal(f"{self.url} knows of no Seed account at {address.account}.", 404)
        return replace(address, account=account)

    async def account(self, account_id: str) -> r.Named | None:
        """Its profile, after aliases, or None if it has published none."""
        found = await self._call("Account", id=account_id)
        return self._read(r.Named, found) if found.get("type") == "account" else None

    async def comments(self, document: HmId) -> r.Discussion:
        absent = dict.fromkeys(("version", "blockRef", "blockRange", "hostname", "scheme"))
        target = {"id": str(document.base), "uid": document.account, "path": document.steps, **absent}
        return await self._get(r.Discussion, "ListComments", targetId=target)

    async def capabilities(self, document: HmId) -> list[r.Capability]:
        found = await self._call("ListCapabilities", targetId=f"hm://{document.account}{document.path}")
        return [self._read(r.Capability, each) for each in found.get("capabilities") or []]

    async def changes(self, document: HmId) -> list[r.ChangeInfo]:
        found = await self._call("ListChanges", targetId=f"hm://{document.account}{document.path}")
        return [self._read(r.ChangeInfo, each) for each in found.get("changes") or []]

    async def directory(self, parent: HmId) -> list[r.DocumentInfo]:
        include = {"space": parent.account, "path": parent.path, "mode": "Children"}
        found = await self._call("Query", includes=[include])
        return [
            self._read(r.DocumentInfo, {"account": parent.account, **each})
            for each in found.get("results") or []
            if not each.get("redirectInfo") or each["redirectInfo"].get("republish")
        ]

    async def search(self, query: str, **options: Any) -> r.Hits:
        """`options` have the API's names, such as `accountUid` and `pageSize`."""
        return await self._get(r.Hits, "Search", query=query, **options)

    async def events(
        self,
        *,
        authors: list[str] | None = None,
        types: list[str] | None = None,
        resource: str | None = None,
        order: Literal["claimed", "observed"] | None = None,
        page_size: int = 50,
        page_token: str | None = None,
    ) -> r.Events:
        """The activity feed, newest first. `types` are the daemon's: `Ref`, `Comment`, `comment/Embed`…"""
        filters = {"filterAuthors": authors, "filterEventType": types, "filterResource": resource}
        paging = {"order": order, "pageSize": page_size, "pageToken": page_token}
        return await self._get(r.Events, "ListEvents", **filters, **paging)

    async def query(self, request: JsonMap) -> r.Documents:
        return self._read(r.Documents, await self._post("QueryDocuments", request))

    async def attribute_names(self, request: JsonMap) -> r.AttributeNames:
        return self._read(r.AttributeNames, await self._post("ListDocumentAttributeNames", request))

    async def attribute_values(self, request: JsonMap) -> r.AttributeValues:
        return self._read(r.AttributeValues, await self._post("ListDocumentAttributeValues", request))

    async def discover(self, address: HmId) -> None:
        """Asks the node to fetch it from its peers. It answers at once, and carries on by itself."""
        wanted = {"uid": address.account, "path": "/".join(address.steps)}
        if address.version and not address.latest:
            wanted["v"] = address.version
        await self._json("GET", "/api/DiscoveryStatus", params=wanted)

    async def publish(self, blobs: Iterable[Blob]) -> None:
        """Sends them in order, holding one batch at a time. Sending a blob again changes nothing."""
        batches = _batches(blobs)
        # Making the blobs may mean reading and hashing a file.
        while batch := await asyncio.to_thread(next, batches, None):
            await self._post("PublishBlobs", {"blobs": [{"cid": str(b.cid), "data": b.data} for b in batch]})

    @asynccontextmanager
    async def file(self, cid: str) -> AsyncIterator[httpx2.Response]:
        """The gateway's response, with its body still to be read."""
        try:
            async with self._http.stream(
                "GET", f"{self.ipfs_url}/ipfs/{cid}", follow_redirects=True
            ) as response:
                if response.status_code in (400, 403, 404):
                    raise Refusal(
                        f"{self.ipfs_url} does not have ipfs://{cid}. A gateway serves a file only once a "
                        "public document, comment or profile links to it.",
                        404,
                    )
                response.raise_for_status()
                yield response
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise _unreachable(self.ipfs_url, error) from None

    async def aclose(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    def _absent(self, found: r.Resource, visited: list[HmId]) -> Refusal:
        subject = f"{_chain(visited, ' redirects to ')}, which" if len(visited) > 1 else str(visited[0])
        if found.type == "tombstone":
            return Refusal(f"{subject} was deleted.", 410)
        if found.type == "not-found":
            return Refusal(f"{subject} was not found on {self.url}.", 404)
        return Refusal(f"{subject} could not be loaded by {self.url}: {found.message[:300]}", 502)

    async def _get(self, record: type[_Record], key: str, **fields: Any) -> _Record:
        return self._read(record, await self._call(key, **fields))

    async def _call(self, key: str, **fields: Any) -> JsonMap:
        parameters = {name: _parameter(value) for name, value in fields.items() if value not in (None, [])}
        return await self._json("GET", f"/api/{key}", params=parameters)

    async def _post(self, key: str, body: JsonMap) -> JsonMap:
        headers = {"Content-Type": "application/cbor"}
        return await self._json("POST", f"/api/{key}", content=cbor.encode(body), headers=headers)

    async def _json(self, method: str, path: str, **options: Any) -> JsonMap:
        body = bytearray()
        try:
            async with (
                asyncio.timeout(_SECONDS),
                self._http.stream(method, self.url + path, **options) as reply,
            ):
                async for chunk in body_of(reply, MAX_REPLY_BYTES):
                    body += chunk
        except TooLarge:
            raise Refusal(f"{self.url} answered with more than {MAX_REPLY_BYTES >> 20} MiB.", 502) from None
        except (httpx2.HTTPError, httpx2.InvalidURL, TimeoutError) as error:
            raise _unreachable(self.url, error) from None
        try:
            value = json.loads(body)
        except (ValueError, RecursionError):
            value = None
        if isinstance(value, dict):
            if not reply.is_success and "error" in value:
                raise Refusal(f"The Seed site {self.url} refused: {str(value['error'])[:300]}", 502)
            # Most replies are superjson, whose notes on dates and big integers the records do without.
            if reply.is_success and isinstance(inner := value.get("json", value) or {}, dict):
                return inner
        raise Unreachable(f"{self.url} did not answer as a Seed site does (HTTP {reply.status_code}).")

    def _read(self, record: type[_Record], value: Any) -> _Record:
        try:
            return record.from_wire(value)
        except Malformed as error:
            raise Unreachable(f"The answer from {self.url} cannot be read. {error}") from None


def _parameter(value: Any) -> str:
    """Sites parse each value as JSON if they can, so text such as `2024` has to be quoted."""
    if isinstance(value, str):
        try:
            json.loads(value)
        except (ValueError, RecursionError):
            return value
    return json.dumps(value)


def _batches(blobs: Iterable[Blob]) -> Iterator[list[Blob]]:
    batch: list[Blob] = []
    size = 0
    for blob in blobs:
        if batch and size + len(blob.data) > BATCH_BYTES:
            yield batch
            batch, size = [], 0
        batch.append(blob)
        size += len(blob.data)
    if batch:
        yield batch


def _chain(visited: list[HmId], separator: str = " → ") -> str:
    return separator.join(str(each.base) for each in visited)


def _unreachable(url: str, error: Exception) -> Unreachable:
    if isinstance(error, httpx2.HTTPStatusError):
        reason = f"HTTP {error.response.status_code}"
    elif isinstance(error, httpx2.TimeoutException | TimeoutError):
        reason = "no answer in time"
    else:
        reason = str(error).rstrip(".") or "the connection was closed"
    return Unreachable(f"The Seed site {url} cannot be reached ({reason}). Try again later.")
