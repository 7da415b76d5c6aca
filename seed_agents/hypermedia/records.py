"""What a Seed site's API answers with."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, OnErrorOmit

from seed_agents.protocol.blocks import BlockNode
from seed_agents.protocol.ids import BlockRef, HmId
from seed_agents.protocol.model import JsonMap, WireModel


def _as_time(value: Any) -> Any:
    """Sites write a time as text or as protobuf's seconds and nanoseconds, and an unknown one as ""."""
    if isinstance(value, dict):
        return datetime.fromtimestamp(int(value.get("seconds", 0)) + value.get("nanos", 0) / 1e9, UTC)
    return value or None


Time = Annotated[datetime | None, BeforeValidator(_as_time)]


class UnpackedId(WireModel):
    uid: str
    path: list[str] = []
    version: str | None = None
    block_ref: str | None = None

    @property
    def hm(self) -> HmId:
        block = BlockRef(self.block_ref) if self.block_ref else None
        return HmId(self.uid, tuple(filter(None, self.path)), self.version or None, block=block)


class Described(WireModel):
    metadata: JsonMap = {}

    @property
    def name(self) -> str:
        return name if isinstance(name := self.metadata.get("name"), str) else ""


class Named(Described):
    """An account or a document, with its metadata. An account's has `name`, `icon` and `summary`."""

    id: UnpackedId


class Generation(WireModel):
    generation: int = 0


class DocumentInfo(Described):
    account: str = ""
    path: Annotated[str, BeforeValidator(lambda path: "/".join(path) if isinstance(path, list) else path)] = (
        ""
    )
    version: str = ""
    authors: list[str] = []
    update_time: Time = None

    @property
    def hm(self) -> HmId:
        return HmId.at(self.account, self.path)


class Document(DocumentInfo):
    content: list[BlockNode] = []
    genesis: str
    generation_info: Generation = Generation()
    visibility: str | int = "PUBLIC"


class Comment(WireModel):
    id: str
    """`<author>/<tsid>`"""
    version: str
    author: str
    target_account: str
    target_path: str = ""
    target_version: str = ""
    reply_parent: str = ""
    reply_parent_version: str = ""
    thread_root: str = ""
    thread_root_version: str = ""
    content: list[BlockNode] = []
    create_time: Time = None
    update_time: Time = None
    visibility: str | int = "PUBLIC"

    @property
    def hm(self) -> HmId:
        return HmId.at(*self.id.split("/", 1))

    @property
    def target(self) -> HmId:
        return HmId.at(self.target_account, self.target_path, self.target_version or None)


class Resource(WireModel):
    type: Literal["document", "comment", "redirect", "not-found", "tombstone", "error"]
    document: Document | None = None
    comment: Comment | None = None
    redirect_target: UnpackedId | None = None
    message: str = ""


class Discussion(WireModel):
    comments: list[Comment] = []
    authors: dict[str, Named] = {}


class Capability(WireModel):
    id: str
    delegate: str = ""
    path: str = ""
    role: str = ""
    no_recursive: bool = False


class ChangeInfo(WireModel):
    id: str
    deps: list[str] = []
    create_time: Time = None


class Hit(WireModel):
    id: UnpackedId
    type: str
    title: str = ""
    comment_id: str | None = None
    parent_names: list[str] = []


class Event(WireModel):
    """One entry of the activity feed. Which fields it has depends on `type`."""

    type: str
    """`comment`, `doc-update`, `citation`, `capability` or `contact`"""
    feed_event_id: str = ""
    event_at_ms: int = 0
    author: Named | None = None
    comment: Comment | None = None
    target: JsonMap = {}
    source: Named | None = None
    citation_type: str | None = None
    doc_id: UnpackedId | None = None
    document: Described | None = None


class Paged(WireModel):
    next_page_token: str = ""


class Hits(Paged):
    entities: list[Hit] = []


class Events(Paged):
    events: list[OnErrorOmit[Event]] = []
    """Anyone can publish a comment, so one that cannot be read must not spoil the page."""


class Documents(Paged):
    documents: list[DocumentInfo] = []


class AttributeName(WireModel):
    name: str
    kinds: list[JsonMap] = []


class AttributeNames(Paged):
    names: list[AttributeName] = []


class AttributeValues(Paged):
    values: list[JsonMap] = []
