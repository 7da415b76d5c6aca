"""Memory, attachments and uploads."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, field_validator

from seed_agents.protocol.actions.agents import AgentIdReply
from seed_agents.protocol.actions.base import Action, Name, Reply
from seed_agents.protocol.cbor import well_formed
from seed_agents.protocol.events import Attachment
from seed_agents.protocol.model import WireModel
from seed_agents.protocol.records import MemoryEntry, MemoryFile, MemoryTotals

NO_FILE = "none"
"""The version of a file that does not exist. As an `if_version`, it allows only a new file."""
BATCH_FILES = 200
BATCH_BYTES = 1024 * 1024


class MemoryListReply(AgentIdReply):
    entries: list[MemoryEntry]
    total_bytes: int
    path: str | None = None
    truncated: bool | None = None
    totals: MemoryTotals | None = None


class MemoryFileReply(AgentIdReply):
    file: MemoryFile


class MemoryFilesReply(AgentIdReply):
    files: Annotated[list[MemoryFile], Field(min_length=1)]


class MemoryEntryReply(AgentIdReply):
    entry: MemoryEntry


class DeletedFileReply(AgentIdReply):
    path: str
    deleted: bool


class DownloadedReply(MemoryEntryReply):
    final_url: str
    content_type: str | None = None


class IpfsUploadReply(AgentIdReply):
    path: str
    cid: str
    url: str
    size: int
    mime_type: str | None = None


class AttachmentReply(Reply):
    attachment: Attachment


class AttachmentDataReply(AttachmentReply):
    data: bytes


class UploadReply(Reply):
    upload_id: str


class UploadBegunReply(UploadReply):
    max_chunk_bytes: int


class ChunkReply(UploadReply):
    received: int


class CommittedReply(Reply):
    entry: MemoryEntry | None = None
    attachment: Attachment | None = None


class NewFile(WireModel):
    path: str
    content: bytes


class MemoryTarget(WireModel):
    kind: Literal["memory"] = "memory"
    agent_id: Name
    path: str
    if_version: Name | None = None


class AttachmentTarget(WireModel):
    kind: Literal["session-attachment"] = "session-attachment"
    session_id: Name
    name: Name
    mime_type: str | None = None


class ListAgentMemory(Action[MemoryListReply]):
    agent_id: Name


class ListAgentMemoryDir(Action[MemoryListReply]):
    agent_id: Name
    path: str | None = None


class ReadAgentMemoryFile(Action[MemoryFileReply]):
    may_return_whole_file = True
    agent_id: Name
    path: str
    offset: NonNegativeInt | None = None
    length: NonNegativeInt | None = None


class WriteAgentMemoryFile(Action[MemoryEntryReply]):
    agent_id: Name
    path: str
    content: str | bytes
    if_version: Name | None = None

    @field_validator("content")
    @classmethod
    def _keep_the_mark(cls, content: str | bytes) -> str | bytes:
        """Seed's own server cannot take text that starts with a byte order mark, but it takes the bytes."""
        if isinstance(content, str) and content.startswith("\ufeff"):
            return well_formed(content).encode()
        return content


class ReadAgentMemoryFiles(Action[MemoryFilesReply]):
    """The reply ends with the file that brings it to `BATCH_BYTES`, of which it may hold only the start."""

    agent_id: Name
    paths: Annotated[list[str], Field(min_length=1, max_length=BATCH_FILES)]


class WriteAgentMemoryFiles(Action[AgentIdReply]):
    """In order. If one is refused, those before it may have been written."""

    agent_id: Name
    files: Annotated[list[NewFile], Field(min_length=1, max_length=BATCH_FILES)]


class DeleteAgentMemoryFile(Action[DeletedFileReply]):
    agent_id: Name
    path: str


class DownloadAgentMemoryFile(Action[DownloadedReply]):
    holds_request = True
    agent_id: Name
    url: str
    path: str | None = None
    if_version: Name | None = None


class UploadAgentMemoryFileToIpfs(Action[IpfsUploadReply]):
    holds_request = True
    agent_id: Name
    path: str


class UploadSessionAttachment(Action[AttachmentReply]):
    session_id: Name
    name: Name
    mime_type: str | None = None
    content: bytes


class ReadSessionAttachment(Action[AttachmentDataReply]):
    may_return_whole_file = True
    session_id: Name
    attachment_id: Name


class BeginFileUpload(Action[UploadBegunReply]):
    target: MemoryTarget | AttachmentTarget
    size: int


class AppendFileUploadChunk(Action[ChunkReply]):
    upload_id: Name
    offset: int
    content: bytes


class CommitFileUpload(Action[CommittedReply]):
    upload_id: Name


class AbortFileUpload(Action[UploadReply]):
    upload_id: Name
