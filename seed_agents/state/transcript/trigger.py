"""A session that a trigger began. Its first message is the trigger's prompt, and tags meant for the model."""

from seed_agents.protocol.triggers import StartedByTrigger, TriggerContext
from seed_agents.state.transcript.fields import Fields, one_line
from seed_agents.state.transcript.links import Links
from seed_agents.state.transcript.tools.view import data, error
from seed_agents_ui.trigger_card import TriggerView

_TAGS = ("trigger_context", "trigger_thread", "trigger_data_warning", "trigger_instructions")
_SOURCES = {
    "document-comment": "a comment",
    "user-mention": "a mention",
    "site-update": "a site update",
    "schedule": "a schedule",
    "run-completed": "a finished run",
    "webhook": "a webhook",
}


def has_trigger_tags(content: str) -> bool:
    return "<trigger_context>" in content and "</trigger_context>" in content


def prompt_in(content: str) -> str:
    """Each tag is cut to its last end, because the activity inside it can quote one."""
    text = f"\n{content}"
    for tag in _TAGS:
        before, start, rest = text.partition(f"\n<{tag}>")
        if start and f"</{tag}>" in rest:
            text = before + rest.rpartition(f"</{tag}>")[2]
    return text.strip()


def trigger_view(trigger: StartedByTrigger | None, links: Links) -> TriggerView:
    if trigger is None:
        return TriggerView("Trigger")
    activity, problem = (
        (trigger.activity, trigger.error) if isinstance(trigger, TriggerContext) else (None, "")
    )
    return TriggerView(
        name=one_line(trigger.trigger_name) or "Trigger",
        source=f"Triggered by {_SOURCES.get(trigger.source.type, 'an event')}",
        summary=one_line(trigger.activity_summary, 400),
        fired_at=trigger.fired_at,
        activity_href=_origin(Fields(activity), trigger, links),
        activity=[part for part in (error(problem or ""), data("", activity)) if part],
    )


def _origin(activity: Fields, trigger: StartedByTrigger, links: Links) -> str:
    if trigger.source.type == "run-completed":
        return links.session(activity.text("sessionId"))
    candidates = (
        activity.map("commentId").text("id"),
        activity.map("docId").text("id"),
        activity.map("source").map("id").text("id"),
        activity.map("newBlob").text("resource"),
        trigger.source.resource or trigger.source.resource_prefix or "",
    )
    return next(filter(None, map(links.outside, candidates)), "")
