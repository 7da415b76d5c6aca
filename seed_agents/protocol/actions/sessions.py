"""Sessions, their messages and their runs."""

from typing import Annotated, Any, Literal

from pydantic import Field

from seed_agents.protocol.actions.base import Action, Name, Reply
from seed_agents.protocol.blocks import BlockNode
from seed_agents.protocol.events import SessionEvent
from seed_agents.protocol.model import WireModel
from seed_agents.protocol.records import AgentInfo, ModelChoice, SessionCursor, SessionInfo, Thoroughness
from seed_agents.protocol.runs import JournalRow, RunInfo, RunStatus
from seed_agents.protocol.triggers import TriggerContext


class TextPart(WireModel):
    type: Literal["text"] = "text"
    text: str
    blocks: list[BlockNode] | None = None
    client_message_id: Name | None = None
    """Echoed on the stored event."""


class ContextPart(WireModel):
    type: Literal["context"] = "context"
    lines: list[str]


class AttachmentPart(WireModel):
    type: Literal["attachment"] = "attachment"
    id: Name


class SessionIdReply(Reply):
    session_id: str


class SessionReply(Reply):
    session: SessionInfo


class SessionsReply(Reply):
    sessions: list[SessionInfo]
    agents: list[AgentInfo] = []
    next_cursor: SessionCursor | None = None


class GetSessionReply(SessionReply):
    events: list[SessionEvent]
    system_prompt_markdown: str = ""
    trigger_context: TriggerContext | None = None
    has_more_before: bool | None = None
    context_window: int | None = None
    assigned_model: ModelChoice | None = None
    """Our server only: what the chat runs on, if an assignment or a default displaces the agent's model."""


class Parting(WireModel):
    """A point in a session's log at which other sessions of its family go another way."""

    after_seq: int
    session_ids: list[str]
    """One for each way, oldest first. The session itself stands for its own."""


class PartingsReply(Reply):
    partings: list[Parting]


class EventReply(Reply):
    event: SessionEvent


class DeletedSessionReply(SessionIdReply):
    agent_id: str


class TurnReply(SessionIdReply):
    assistant_event_id: str
    """Empty if the turn was queued behind another, or is waiting."""
    continued_to_session_id: str | None = None


class InvokedToolReply(SessionIdReply):
    result_event_id: str
    output: Any = None
    error: str | None = None


class StoppedReply(SessionIdReply):
    stopped: bool


class RunReply(Reply):
    run: RunInfo


class RunsReply(Reply):
    runs: list[RunInfo]


class JournalReply(Reply):
    run_id: str
    entries: list[JournalRow]


class CanceledReply(Reply):
    run_id: str
    canceled: bool


class SignaledReply(Reply):
    run_id: str
    delivered: bool


class CreateSession(Action[SessionIdReply]):
    agent_id: Name
    title: Name | None = None
    project_id: Name | None = None
    """Our server only. It is ignored for someone else's agent."""
    client_request_id: Name | None = None


class ForkSession(Action[SessionIdReply]):
    """Our server only: a new session with this one's log up to the message or reply at `seq`.

    It is answered at once, while any turn that it starts goes on.
    """

    session_id: Name
    seq: int
    replace_with: TextPart | None = None
    """Send this in place of one's own message, with that message's attachments and context."""
    regenerate: bool | None = None
    """Leave the reply out, and have the model make it again."""
    client_request_id: Name | None = None


class ListSessionPartings(Action[PartingsReply]):
    """Our server only, for a session that has a `family_id`."""

    session_id: Name


class ListSessions(Action[SessionsReply]):
    agent_id: Name | None = None
    parent_session_id: Name | None = None
    forked_from_id: Name | None = None
    """Our server only: the forks of this session."""
    project_id: Name | None = None
    """Our server only. The chats of agents shared with the caller count as in the default project."""
    include_children: bool | None = None
    limit: int | None = None
    cursor: SessionCursor | None = None
    without_prompts: bool | None = None
    """As in `ListAgents`, for the agents that come with the sessions."""


class GetSession(Action[GetSessionReply]):
    """`limit` keeps the newest events. Protocol 1 servers ignore it and `before_seq`."""

    session_id: Name
    after_seq: int | None = None
    before_seq: int | None = None
    limit: int | None = None


class GetSessionEvent(Action[EventReply]):
    session_id: Name
    seq: int


class UpdateSession(Action[SessionReply]):
    clearable = frozenset({"model_override", "thoroughness"})
    session_id: Name
    title: Name | None = None
    model_override: ModelChoice | None = None
    thoroughness: Thoroughness | None = None
    project_id: Name | None = None
    """Our server only: the owner moves a top-level session, and its children follow."""


class DeleteSession(Action[DeletedSessionReply]):
    session_id: Name


class MessageSession(Action[TurnReply]):
    holds_request = True
    session_id: Name
    content: list[Annotated[TextPart | ContextPart | AttachmentPart, Field(discriminator="type")]]
    client_message_id: Name | None = None
    """An idempotency key."""


class InvokeSessionTool(Action[InvokedToolReply]):
    holds_request = True
    session_id: Name
    verb: Literal["read", "write", "call"]
    input: Any
    continue_agent: bool = False
    """Protocol 3 servers start a turn unless this is false."""


class StopSession(Action[StoppedReply]):
    session_id: Name


class RetrySession(Action[TurnReply]):
    holds_request = True
    session_id: Name


class GetRun(Action[RunReply]):
    run_id: Name


class ListRuns(Action[RunsReply]):
    """Takes exactly one of the three ids."""

    root_run_id: Name | None = None
    session_id: Name | None = None
    agent_id: Name | None = None
    status: RunStatus | None = None
    limit: int | None = None


class GetRunJournal(Action[JournalReply]):
    run_id: Name
    after_seq: int | None = None


class CancelRun(Action[CanceledReply]):
    run_id: Name


class SignalRun(Action[SignaledReply]):
    run_id: Name
    signal: Name
    payload: Any = None


class Subscribe(Action[Reply]):
    """Sent on the WebSocket only."""

    key: str
    after_seq: int | None = None
