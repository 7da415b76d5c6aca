"""What a run card shows. Times are Unix milliseconds, and 0 where there is none yet."""

from dataclasses import dataclass, field
from typing import Literal

from seed_agents_ui.tool_use import ToolUse

Status = Literal["pending", "queued", "running", "waiting", "done", "failed", "skipped", "canceled"]
Tone = Literal["plain", "quiet", "good", "warning", "bad"]


@dataclass(frozen=True)
class RunLine:
    """A step of a plan, a child run, or a step that is one child's work."""

    key: str
    label: str
    status: Status = "pending"
    depth: int = 0
    detail: str = ""
    problem: str = ""
    href: str = ""
    cancels: str = ""
    """The id that `on_cancel` gets. Without one there is no button."""
    started_at: int = 0
    finished_at: int = 0
    tokens: str = ""
    percent: int | None = None


@dataclass(frozen=True)
class CallField:
    name: str
    value: str


@dataclass(frozen=True)
class Wait:
    key: str
    """A half-typed answer is kept under this, so no two waits may ever share one."""
    kind: Literal["children", "timer", "activity", "answer", "budget", "approval"]
    text: str
    run_id: str = ""
    """The id that `on_signal` or `on_decide` gets. Without one there is no button."""
    source: str = ""
    """Which run waits, if not the card's own."""
    until: int = 0
    signal: str = ""
    asks_signal: bool = False
    """`signal` is a guess at most, and the person can type another."""
    approval_id: str = ""
    call: list[CallField] = field(default_factory=list)
    """The whole input of the call to approve."""
    note: str = ""
    """Shown beside Approve and Deny."""


@dataclass(frozen=True)
class Script:
    key: str
    title: str
    source: str


@dataclass(frozen=True)
class ScriptCall:
    key: str
    use: ToolUse


@dataclass(frozen=True)
class ActivityLine:
    key: str
    at: int
    text: str
    source: str = ""
    tone: Tone = "plain"


@dataclass(frozen=True)
class TimelineRow:
    key: str
    label: str
    kind: Literal["model", "tool", "wait", "run", "group"] | str
    started_at: int
    finished_at: int = 0
    status: Status | str = "done"
    detail: str = ""
    tokens: str = ""
    cost: str = ""
    href: str = ""
    rows: list["TimelineRow"] = field(default_factory=list)
    """What happened inside it. They start unfolded."""
    has_rows: bool = False
    """Inside `live_parts`, unfolding a row that was given none asks for the part named `key`."""


@dataclass(frozen=True)
class TimeShare:
    key: Literal["model", "tool", "wait"] | str
    label: str
    milliseconds: int
    since: int = 0
    """If set, the time from then on is added as it passes."""


@dataclass(frozen=True)
class Timeline:
    started_at: int
    finished_at: int = 0
    rows: list[TimelineRow] = field(default_factory=list)
    shares: list[TimeShare] = field(default_factory=list)
    summary: str = ""
    """Shown after the shares."""


@dataclass(frozen=True)
class Drawer:
    """Inside `live_parts`, an open drawer asks for the part named `key`, so it can be given empty."""

    key: str
    label: str
    note: str = ""
    scripts: list[Script] = field(default_factory=list)
    calls: list[ScriptCall] = field(default_factory=list)
    activity: list[ActivityLine] = field(default_factory=list)
    timeline: Timeline | None = None


@dataclass(frozen=True)
class ContextUse:
    percent: int
    summary: str
    level: Literal["calm", "high", "critical"] = "calm"


@dataclass(frozen=True)
class RunView:
    key: str
    """The run's id."""
    title: str
    status: Status = "running"
    status_label: str = ""
    """Shown in place of the usual word for `status`."""
    can_cancel: bool = False
    started_at: int = 0
    finished_at: int = 0
    tokens: str = ""
    cost: str = ""
    tally: str = ""
    """How far the work has come, such as "2 of 5 steps"."""
    lines: list[RunLine] = field(default_factory=list)
    waits: list[Wait] = field(default_factory=list)
    error: str = ""
    unmet: str = ""
    """What the run ended without doing."""
    context: ContextUse | None = None
    drawers: list[Drawer] = field(default_factory=list)
