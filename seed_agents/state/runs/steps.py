"""One bar of a timeline. A tree can have thousands, so it is small, and worded only when it is shown."""

from typing import NamedTuple

from seed_agents.protocol.costs import Cost
from seed_agents.protocol.spans import Span


class Step(NamedTuple):
    key: str
    kind: str
    name: str
    started_at: int
    finished_at: int = 0
    status: str = "running"
    detail: str = ""
    tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    cost: Cost | None = None


def step_of(key: str, span: Span) -> Step:
    used = span.usage
    counts = (used.total, used.cache_read, used.output) if used else (0, 0, 0)
    times = span.started_at, span.finished_at or 0
    return Step(key, span.kind, span.name, *times, span.status, span.detail or "", *counts, span.cost)
