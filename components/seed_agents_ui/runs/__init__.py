"""A piece of work in progress or done: its steps, its children, what it waits for, and its journal."""

from seed_agents_ui.runs.card import pinned_cards, run_card
from seed_agents_ui.runs.lines import run_lines
from seed_agents_ui.runs.meter import context_meter, context_warning
from seed_agents_ui.runs.timeline import timeline_section
from seed_agents_ui.runs.views import (
    ActivityLine,
    CallField,
    ContextUse,
    Drawer,
    RunLine,
    RunView,
    Script,
    ScriptCall,
    Timeline,
    TimelineRow,
    TimeShare,
    Wait,
)

__all__ = [
    "ActivityLine",
    "CallField",
    "ContextUse",
    "Drawer",
    "RunLine",
    "RunView",
    "Script",
    "ScriptCall",
    "TimeShare",
    "Timeline",
    "TimelineRow",
    "Wait",
    "context_meter",
    "context_warning",
    "pinned_cards",
    "run_card",
    "run_lines",
    "timeline_section",
]
