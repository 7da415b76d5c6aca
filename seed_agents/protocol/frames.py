"""What a server sends on its WebSocket. A frame's `_` and the start of its key decide its model."""

from typing import Any, ClassVar, Literal

from seed_agents.protocol.events import SessionEvent
from seed_agents.protocol.model import JsonMap, WireModel
from seed_agents.protocol.records import Activity, AgentInfo, SessionInfo
from seed_agents.protocol.runs import JournalRow, RunInfo, RunUsage


class Frame(WireModel):
    tag: ClassVar[str]

    def to_wire(self) -> JsonMap:
        return {"_": self.tag, **super().to_wire()}


class Connected(Frame):
    tag = "connected"
    connected_at: int


class ErrorFrame(Frame):
    tag = "error"
    message: str
    code: str | None = None
    key: str | None = None
    """Our server only: the subscription that it has just ended. Without one, this answers a Subscribe."""


class KeyedFrame(Frame):
    key: str


class Subscribed(KeyedFrame):
    tag = "subscribed"
    account_id: str


class SessionChanged(KeyedFrame):
    tag = "change"
    value: SessionInfo


class AgentChanged(KeyedFrame):
    tag = "change"
    value: AgentInfo


class RunChanged(KeyedFrame):
    tag = "change"
    value: RunInfo


ACCESS_HINTS = ("agent-collaborators-changed", "agent-invites-changed")
"""After either, a role may differ. Seed's own server sends the person concerned only the second."""


class Hint(WireModel):
    """Says that something should be read again."""

    reason: str
    agent_id: str | None = None
    session_id: str | None = None
    path: str | None = None
    """Our server only: the one memory file that was written, or the file or folder that was deleted."""
    activity: Activity | None = None
    session: SessionInfo | None = None


class AccountChanged(KeyedFrame):
    tag = "change"
    value: Hint


class EventAppended(KeyedFrame):
    tag = "append"
    event: SessionEvent


class JournalAppended(KeyedFrame, JournalRow):
    tag = "append"


class LiveActivity(WireModel):
    phase: Literal["starting", "thinking", "responding", "tool", "finalizing"] | str
    tool_name: str | None = None
    tool_call_id: str | None = None
    detail: str | None = None
    output_tail: str | None = None


class Progress(WireModel):
    fraction: float | None = None
    label: str | None = None


class Patch(WireModel):
    text_delta: str | None = None
    reasoning_delta: str | None = None
    """Our server only."""
    so_far: bool | None = None
    """Our server only: the deltas hold the reply from its start, for a subscriber who came late."""
    done: bool | None = None
    usage: RunUsage | None = None
    activity: LiveActivity | None = None
    progress: Progress | None = None


class PartialAppended(KeyedFrame):
    """Part of a reply or of a run's progress. It is never stored."""

    tag = "appendPartial"
    partial_id: str
    patch: Patch
    run_id: str | None = None


_MODELS: dict[tuple[str, str], type[Frame]] = {
    ("connected", ""): Connected,
    **{("error", scope): ErrorFrame for scope in ("", "agents", "sessions", "runs")},
    **{("subscribed", scope): Subscribed for scope in ("account", "agents", "sessions", "runs")},
    ("change", "account"): AccountChanged,
    ("change", "agents"): AgentChanged,
    ("change", "sessions"): SessionChanged,
    ("change", "runs"): RunChanged,
    ("append", "sessions"): EventAppended,
    ("append", "runs"): JournalAppended,
    ("appendPartial", "sessions"): PartialAppended,
    ("appendPartial", "runs"): PartialAppended,
}


def parse_frame(data: Any) -> Frame | None:
    """Returns None for a kind of frame that this version does not know."""
    if not isinstance(data, dict):
        return None
    model = _MODELS.get((str(data.get("_")), str(data.get("key") or "").partition("/")[0]))
    return model and model.from_wire({name: value for name, value in data.items() if name != "_"})
