"""What the trigger components show."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from seed_agents_ui.forms import Choice
from seed_agents_ui.runs.views import Wait

Tone = Literal["gray", "green", "blue", "amber", "red"]
KEPT = "kept"
"""The `type` or `kind` of a part that the form cannot edit."""


@dataclass(frozen=True)
class TriggerDraft:
    """The text in each field of the form. A group of checkboxes is its ticked values, joined by commas."""

    name: str = ""

    type: str = "schedule"
    schedule: str = "weekly"
    every: str = "1"
    unit: str = "hours"
    days_of_week: str = "1,2,3,4,5"
    time_of_day: str = "09:00"
    run_at: str = ""
    """As a `datetime-local` field has it, on the clocks of `timezone`."""
    timezone: str = ""
    """If it is empty, the form starts with the browser's."""
    agent_id: str = ""
    status: str = ""
    title_match: str = ""
    mentioned_accounts: str = ""
    resource: str = ""
    author: str = ""
    resource_prefix: str = ""
    event_types: str = "doc-update,comment"

    prompt: str = ""

    kind: str = "newThread"
    system_prompt: str = ""
    with_agent_prompt: str = "on"
    signal: str = ""
    run_id: str = ""
    payload: str = ""
    tool: str = ""
    script: str = ""
    input: str = ""
    on_failure: str = ""
    limit_tools: str = ""
    tools: str = ""


@dataclass(frozen=True)
class TriggerOffer:
    """What there is to choose from. Each `no_` field is a reason, and is empty if the thing is available."""

    agents: Sequence[Choice] = (Choice("", "Any agent"),)
    tools: Sequence[str] = ()
    no_webhooks: str = ""
    no_code: str = ""
    """Tool calls, scripts, a chat's own system prompt and a limit on tools."""
    no_activity: str = ""
    """Why mentions, comments and site updates would not fire. They can still be saved."""
    strangers: str = ""
    """What a chat that one of those starts may do."""


@dataclass(frozen=True)
class FormProblem:
    text: str = ""
    field: str = ""
    """A field of `TriggerDraft`. Without one, it shows beside the buttons."""


@dataclass(frozen=True)
class SchedulePreview:
    times: Sequence[str] = ()
    note: str = ""


@dataclass(frozen=True)
class TriggerRow:
    id: str = ""
    name: str = ""
    summary: str = ""
    source_type: str = ""
    href: str = ""
    enabled: bool = True
    last_fired_at: int = 0
    last_error: str = ""


@dataclass(frozen=True)
class WebhookView:
    url: str = ""
    """Empty if it cannot be shown, and then `note` says why."""
    example: str = ""
    note: str = ""


@dataclass(frozen=True)
class FiringView:
    summary: str
    at: int
    status: str
    tone: Tone = "gray"
    href: str = ""
    error: str = ""
    stoppable_run_id: str = ""
    waits: Sequence[Wait] = ()
