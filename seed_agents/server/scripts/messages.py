"""What a script's process says. It runs untrusted code, so each answer is validated."""

from functools import cached_property
from hashlib import sha256
from typing import Annotated, Any, Literal

from pydantic import Field
from pydantic_core import to_json

from seed_agents.protocol.model import JsonMap, WireModel
from seed_agents.protocol.runs import Plan, RunError

Milliseconds = Annotated[int, Field(ge=0, lt=2**48)]


class _Effect(WireModel):
    """One call on `ctx`."""

    id: int
    op: Any

    @cached_property
    def key(self) -> str:
        """Equal for calls that ask for the same thing. Replay finds a call's record by it."""
        content = to_json(self.model_dump(exclude={"id", "description", "step"}))
        return f"{self.op}|{sha256(content).hexdigest()[:24]}"


class CallTool(_Effect):
    op: Literal["tool"]
    tool: str
    input: JsonMap
    description: str | None = None


class OpenStep(WireModel):
    id: str
    label: str


class Delegate(_Effect):
    op: Literal["agent"]
    input: JsonMap
    step: OpenStep | None = None


class Sleep(_Effect):
    op: Literal["sleep"]
    ms: Milliseconds


class Wait(_Effect):
    op: Literal["wait"]
    match: dict[str, str]
    timeout_ms: Milliseconds | None = None
    label: str | None = None


class Now(_Effect):
    op: Literal["now"]


class Log(_Effect):
    op: Literal["log"]
    level: str
    message: str
    data: Any = None


class Step(_Effect):
    op: Literal["step"]
    phase: Literal["start", "end"]
    label: str
    step_id: str | None = None
    ok: bool | None = None


class SetPlan(_Effect):
    op: Literal["plan"]
    plan: Plan


Effect = CallTool | Delegate | Sleep | Wait | Now | Log | Step | SetPlan


class Thrown(RunError):
    code: str = "workflow-error"


class Outcome(WireModel):
    output: Any = None
    continued: bool = False
    """Whether `output` is the input of a successor."""
    error: Thrown | None = None
    exceeded: Literal["memory", "journal", "result"] | None = None
    problems: list[str] = []


class Progress(WireModel):
    fraction: float | None = None
    label: str | None = None


class Answer(WireModel):
    effects: list[Annotated[Effect, Field(discriminator="op")]]
    progress: Progress | None = None
    outcome: Outcome | None = None
