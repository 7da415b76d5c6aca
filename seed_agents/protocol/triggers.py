"""Triggers: what starts an agent without a person, and what happened when it did."""

from typing import Any, Literal

from seed_agents.protocol.blocks import BlockNode, RichText
from seed_agents.protocol.model import Timestamped, WireModel


class Schedule(WireModel):
    kind: Literal["interval", "weekly", "once"] | str
    every: int | None = None
    unit: Literal["minutes", "hours"] | str | None = None
    days_of_week: list[int] | None = None
    """Sunday is 0."""
    time_of_day: str | None = None
    timezone: str | None = None
    run_at: int | None = None


class TriggerSource(WireModel):
    """`type` decides which of the other fields apply."""

    type: (
        Literal["document-comment", "user-mention", "site-update", "schedule", "run-completed", "webhook"]
        | str
    )
    resource: str | None = None
    author: str | None = None
    mentioned_accounts: list[str] | None = None
    resource_prefix: str | None = None
    event_types: list[str] | None = None
    schedule: Schedule | None = None
    agent_id: str | None = None
    status: str | None = None
    title_match: str | None = None


class TriggerContinuation(WireModel):
    """`kind` decides which of the other fields apply."""

    kind: Literal["newThread", "wake", "tool", "script"] | str
    system_prompt: RichText | None = None
    include_agent_system_prompt: bool | None = None
    tools: list[str] | None = None
    signal: str | None = None
    run_id: str | None = None
    payload: Any = None
    tool: str | None = None
    script: str | None = None
    input: Any = None
    on_failure: Literal["none", "thread"] | str | None = None


class TriggerInput(WireModel):
    """A new trigger needs `name` and `source`; a patch is any subset."""

    name: str | None = None
    source: TriggerSource | None = None
    prompt: RichText | None = None
    enabled: bool | None = None
    continuation: TriggerContinuation | None = None


class TriggerInfo(Timestamped):
    id: str
    account: str
    agent_id: str
    name: str
    source: TriggerSource
    prompt: RichText | None = None
    enabled: bool = True
    continuation: TriggerContinuation | None = None
    last_checked_at: int | None = None
    last_fired_at: int | None = None
    last_error: str | None = None
    next_fire_at: int | None = None
    """Only our server sends it."""
    open_to_strangers: bool | None = None
    """Its owner has listed its tools, which lifts our server's limits on a chat that a stranger starts."""


class Firing(WireModel):
    id: str
    activity_key: str
    activity_summary: str = ""
    status: str
    created_at: int
    session_id: str | None = None
    run_id: str | None = None
    error: str | None = None


class StartedByTrigger(WireModel):
    trigger_id: str
    trigger_name: str
    firing_id: str
    activity_key: str
    activity_summary: str = ""
    source: TriggerSource
    fired_at: int


class TriggerContext(StartedByTrigger):
    prompt: str = ""
    prompt_blocks: list[BlockNode] | None = None
    activity: Any = None
    status: str
    error: str | None = None
