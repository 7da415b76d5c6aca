"""How a run spent its time."""

from typing import Any, Literal

from seed_agents.protocol.costs import Cost
from seed_agents.protocol.events import Usage
from seed_agents.protocol.model import JsonMap, WireModel

_LONGEST_NAME = 120


class Span(WireModel):
    kind: Literal["model", "tool", "wait"] | str
    name: str = ""
    """The model, the tool, or the reason of the wait."""
    detail: str | None = None
    """What a tool acted on, or what a request was for if not for the turn."""
    status: Literal["running", "done", "failed", "canceled"] | str = "done"
    started_at: int
    finished_at: int | None = None
    usage: Usage | None = None
    cost: Cost | None = None


class RunSpans(WireModel):
    run_id: str
    ended: list[Span] = []
    """In the order in which they were recorded."""
    open: Span | None = None


def tool_behind(name: str, given: Any) -> tuple[str, JsonMap]:
    """The tool that a call runs, even by way of `call`, and all the arguments that describe it."""
    given = given if isinstance(given, dict) else {}
    if name == "call" and isinstance(given.get("tool"), str):
        inner = given.get("input")
        name, given = given["tool"], (inner if isinstance(inner, dict) else {}) | given
    return name, given


def tool_span(name: str, given: Any, **fields: Any) -> Span:
    name, given = tool_behind(name, given)
    subjects = (given.get(key) for key in ("description", "address", "query"))
    detail = next((each[:_LONGEST_NAME] for each in subjects if each and isinstance(each, str)), None)
    return Span(kind="tool", name=name[:_LONGEST_NAME], detail=detail, **fields)
