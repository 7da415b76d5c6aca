"""An agent's triggers: their list, the form for one, its webhook and its history."""

from seed_agents_ui.triggers.form import trigger_form
from seed_agents_ui.triggers.lists import firing_history, trigger_list, trigger_switch, webhook_card
from seed_agents_ui.triggers.views import (
    FiringView,
    FormProblem,
    SchedulePreview,
    TriggerDraft,
    TriggerOffer,
    TriggerRow,
    WebhookView,
)

__all__ = [
    "FiringView",
    "FormProblem",
    "SchedulePreview",
    "TriggerDraft",
    "TriggerOffer",
    "TriggerRow",
    "WebhookView",
    "firing_history",
    "trigger_form",
    "trigger_list",
    "trigger_switch",
    "webhook_card",
]
