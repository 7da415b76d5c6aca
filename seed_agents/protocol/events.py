"""The append-only log of a session."""

from typing import Annotated, Any, Literal

from pydantic import Discriminator, Tag

from seed_agents.protocol.approvals import Decision
from seed_agents.protocol.blocks import BlockNode
from seed_agents.protocol.costs import Cost
from seed_agents.protocol.model import JsonMap, WireModel

Actor = Literal["user", "agent", "system", "trigger"] | str


class Usage(WireModel):
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    total: int = 0


class Attachment(WireModel):
    id: str
    name: str
    size: int
    session_id: str | None = None
    mime_type: str | None = None
    created_at: int | None = None


class TurnTiming(WireModel):
    index: int | None = None
    ttft_ms: float | None = None
    turn_ms: float | None = None


class EventOrigin(WireModel):
    session_id: str
    event_id: str
    seq: int


class EventMeta(WireModel):
    account_id: str | None = None
    signer_id: str | None = None
    model: str | None = None
    provider: str | None = None
    usage: Usage | None = None
    duration_ms: float | None = None
    reasoning_level: str | None = None
    turn: TurnTiming | None = None
    continued_from: EventOrigin | None = None
    cost: Cost | None = None
    run_id: str | None = None
    """These two are our server's only, on the first event of a model's reply."""
    interrupted: bool | None = None
    """Our server only: the message is the part of a reply that had arrived when it ended early."""
    approval: Decision | None = None
    """Our server only: on the result of a call that asked first."""
    command: Literal["typed", "done", "failed"] | str | None = None
    """Our server only: the message is a slash command or its answer, and the model does not read it."""


class _Payload(WireModel):
    actor: Actor | None = None
    meta: EventMeta | None = None


class Message(_Payload):
    type: Literal["message"] = "message"
    role: Literal["user", "assistant", "tool"] | str
    content: str
    raw_markdown: str | None = None
    blocks: list[BlockNode] | None = None
    context_lines: list[str] | None = None
    attachments: list[Attachment] | None = None
    client_message_id: str | None = None
    tool_call_id: str | None = None
    reasoning: str | None = None
    """Our server only: what the model thought before it answered."""


class ToolCall(_Payload):
    type: Literal["tool_call"] = "tool_call"
    id: str
    name: str
    input: Any = None


class ToolResult(_Payload):
    type: Literal["tool_result"] = "tool_result"
    tool_call_id: str
    name: str
    output: Any = None
    error: str | None = None


class ToolSpawn(_Payload):
    type: Literal["tool_spawn"] = "tool_spawn"
    tool_call_id: str
    name: str
    run_id: str
    session_id: str | None = None
    title: str = ""


class ErrorEvent(_Payload):
    type: Literal["error"] = "error"
    message: str


class UnknownEvent(_Payload):
    """A kind of event from a newer server."""

    type: str = "unknown"


def _kind(payload: JsonMap | _Payload) -> str:
    kind = payload.get("type") if isinstance(payload, dict) else getattr(payload, "type", None)
    return kind if kind in ("message", "tool_call", "tool_result", "tool_spawn", "error") else "unknown"


EventPayload = Annotated[
    Annotated[Message, Tag("message")]
    | Annotated[ToolCall, Tag("tool_call")]
    | Annotated[ToolResult, Tag("tool_result")]
    | Annotated[ToolSpawn, Tag("tool_spawn")]
    | Annotated[ErrorEvent, Tag("error")]
    | Annotated[UnknownEvent, Tag("unknown")],
    Discriminator(_kind),
]


class SessionEvent(WireModel):
    id: str
    session_id: str
    seq: int
    created_at: int
    event: EventPayload
    truncated: bool | None = None
    """Long strings and lists were cut; `GetSessionEvent` has them whole."""

    @property
    def command(self) -> str | None:
        return self.event.meta and self.event.meta.command

    @property
    def actor(self) -> Actor:
        """Check this before a message's role: runtime notes have the role `user`."""
        match self.event:
            case _Payload(actor=str(actor)):
                return actor
            case Message(role="user"):
                return "user"
            case ErrorEvent():
                return "system"
            case _:
                return "agent"
