"""Runs: one turn of a model or one script, with its plan and journal."""

from typing import Any, Literal, NamedTuple

from seed_agents.protocol.approvals import PendingApproval
from seed_agents.protocol.costs import Cost
from seed_agents.protocol.events import Usage
from seed_agents.protocol.model import JsonMap, Timestamped, WireModel

RunStatus = Literal["queued", "claimed", "running", "waiting", "succeeded", "failed", "canceled"] | str
FINAL_RUN_STATUSES = frozenset({"succeeded", "failed", "canceled"})


class Reach(NamedTuple):
    depth: int
    """How many times work can be handed down."""
    width: int
    """How many children a model's run can start, and how many of a script's work at once."""


THOROUGHNESS = {"quick": Reach(1, 4), "normal": Reach(3, 10), "deep": Reach(5, 16)}
DEFAULT_THOROUGHNESS = "normal"


class PlanStep(WireModel):
    id: str
    label: str
    status: Literal["pending", "running", "done", "failed", "skipped"] | str
    resolved_by: str | None = None


class Plan(WireModel):
    title: str | None = None
    steps: list[PlanStep] = []
    owner_run_id: str | None = None
    settled_at: int | None = None


class RunWait(WireModel):
    reason: Literal["children", "timer", "event", "budget-pause", "approval"] | str
    wake_at: int | None = None
    pending_children: int | None = None
    label: str | None = None
    answer_with: str | None = None


class ChildrenUsage(Usage):
    runs: int = 0


class RunUsage(Usage):
    children: ChildrenUsage | None = None


class RunError(WireModel):
    code: str
    message: str
    stack: str | None = None
    tool: str | None = None
    call_seq: int | None = None
    detail: Any = None


class Obligation(WireModel):
    kind: Literal["typed-result", "plan"] | str
    steps: list[Any] | None = None


class RunInfo(Timestamped):
    id: str
    account: str
    root_run_id: str
    depth: int
    title: str = ""
    kind: Literal["agent", "workflow"] | str
    origin: Literal["user", "trigger", "agent", "workflow", "system"] | str
    status: RunStatus
    agent_id: str | None = None
    session_id: str | None = None
    parent_run_id: str | None = None
    parent_tool_call_id: str | None = None
    continued_from_run_id: str | None = None
    plan_step_id: str | None = None
    step_label: str | None = None
    source_text: str | None = None
    child_run_count: int | None = None
    wait: RunWait | None = None
    approvals: list[PendingApproval] | None = None
    """Our server only. A script may have some while it works on its other calls."""
    plan: Plan | None = None
    error: RunError | None = None
    usage: RunUsage | None = None
    cost: Cost | None = None
    """Our server only. It includes the runs below."""
    unmet_obligations: list[Obligation] | None = None
    started_at: int | None = None
    finished_at: int | None = None


class JournalRow(WireModel):
    run_id: str
    seq: int
    entry: JsonMap
    created_at: int
