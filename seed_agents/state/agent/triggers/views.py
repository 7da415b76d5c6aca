"""The Triggers tab's view models: rows, what the form offers, previews, webhooks and history."""

import shlex
from collections.abc import Iterator, Mapping
from itertools import islice

from seed_agents.client.address import ServerAddress
from seed_agents.protocol.actions import GetTriggerReply
from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.health import STRANGER_LIMITS
from seed_agents.protocol.records import SessionInfo
from seed_agents.protocol.schedules import UNIT_MS, firings_after
from seed_agents.protocol.trigger_rules import checked_zone
from seed_agents.protocol.triggers import Schedule, TriggerInfo
from seed_agents.state import routes
from seed_agents.state.agent.feed import AgentFeed
from seed_agents.state.agent.triggers.drafts import editable_schedule, schedule_of
from seed_agents.state.agent.triggers.summaries import moment_in_words, summary_of
from seed_agents_ui.forms import Choice
from seed_agents_ui.runs import Wait
from seed_agents_ui.triggers import (
    FiringView,
    SchedulePreview,
    TriggerDraft,
    TriggerOffer,
    TriggerRow,
    WebhookView,
)
from seed_agents_ui.triggers.views import Tone

PREVIEWED = 4
PLAIN_HTTP = "Webhooks need this server's https address: over plain HTTP, others could read the secret."

_TOO_OLD_FOR_CODE = "This server is too old to call a tool, run a script or limit a chat's tools."
_STATUSES: dict[str, tuple[str, Tone]] = {
    "created": ("Chat started", "gray"),
    "running": ("Running", "blue"),
    "waiting": ("Needs you", "amber"),
    "succeeded": ("Done", "green"),
    "delivered": ("Signal sent", "green"),
    "no-listener": ("Nobody waiting", "amber"),
    "error": ("Failed", "red"),
    "escalated": ("Failed, chat started", "amber"),
}


def row_of(server: str, trigger: TriggerInfo, agent_names: Mapping[str, str]) -> TriggerRow:
    return TriggerRow(
        id=trigger.id,
        name=trigger.name,
        summary=summary_of(trigger.source, trigger.continuation, agent_names),
        source_type=trigger.source.type,
        href=routes.agent_url(server, trigger.agent_id, tab="triggers", trigger=trigger.id),
        enabled=trigger.enabled,
        last_fired_at=trigger.last_fired_at or 0,
        last_error=trigger.last_error or "",
    )


def offer_of(
    feed: AgentFeed, saved: TriggerInfo | None, agent_names: Mapping[str, str], tools: list[str]
) -> TriggerOffer:
    agents = ({"": "Any of your agents"} if feed.role == "owner" else {}) | dict(agent_names)
    if saved and saved.source.type == "run-completed":
        watched = saved.source.agent_id or ""
        agents.setdefault(watched, "Another agent" if watched else "Any of the owner's agents")
    is_old = feed.health.protocol < 2
    if is_old:
        no_webhooks = "This server is too old for webhooks."
    elif saved:
        no_webhooks = "A trigger cannot change to or from a webhook."
    else:
        no_webhooks = "" if feed.client.address.can_carry_secrets else PLAIN_HTTP
    return TriggerOffer(
        agents=[Choice(*each) for each in agents.items()],
        tools=["read", "write", *tools],
        no_webhooks=no_webhooks,
        no_code=_TOO_OLD_FOR_CODE if is_old else "",
        no_activity=""
        if feed.health.hm_server_url
        else "This server follows no Seed site, so this will not fire.",
        strangers=_about_strangers(feed, saved),
    )


def _about_strangers(feed: AgentFeed, saved: TriggerInfo | None) -> str:
    if STRANGER_LIMITS not in feed.health.extensions:
        return "Anyone on the Seed network can set this off, and this server does not limit what that may do."
    if saved and saved.open_to_strangers:
        return (
            "Anyone on the Seed network can set this off. Its owner has listed its tools, so a stranger’s "
            "chat can use those, the agent’s memory and its other chats. Untick Limit its tools to undo that."
        )
    return (
        "Anyone on the Seed network can set this off. A chat that a stranger starts can only read what is "
        "public and reply to them: no memory, code, other chats or other publishing. The owner lifts this by "
        "listing its tools under More options."
    )


def preview_of(draft: TriggerDraft, saved: TriggerInfo | None, now: int) -> SchedulePreview:
    try:
        schedule = schedule_of(draft)
    except Malformed as problem:
        return SchedulePreview(note=str(problem))
    try:
        zone = checked_zone(draft.timezone)
    except Malformed:
        zone = "UTC"
    start = _interval_start(schedule, saved) or now
    times = [moment_in_words(at, zone) for at in islice(firings_after(schedule, now, start), PREVIEWED)]
    when_on = " once it is turned on" if saved and not saved.enabled else ""
    note = f"Fires next{when_on} ({zone})" if times else f"That time has passed in {zone}."
    return SchedulePreview(times, note)


def webhook_of(address: ServerAddress, trigger_id: str, secret: str | None) -> WebhookView:
    if not address.can_carry_secrets:
        return WebhookView(note=PLAIN_HTTP)
    if not secret:
        return WebhookView(note="Only people who can edit this agent see the URL.")
    url = address.webhook_url(trigger_id, secret)
    example = (
        f"curl {shlex.quote(url)} \\\n  -H 'Content-Type: application/json' \\\n"
        """  -d '{"message": "Hello"}'"""
    )
    reach = " It works only on the server's own machine." if address.is_local else ""
    return WebhookView(url, example, f"Keep it secret: anyone who has it can fire this trigger.{reach}")


def history_of(
    server: str, reply: GetTriggerReply, questions: Mapping[str, list[Wait]], can_stop: bool
) -> Iterator[FiringView]:
    """`questions` are by the id of a firing's run."""

    def link(session_id: str | None) -> str:
        return routes.session_url(server, session_id, reply.trigger.agent_id) if session_id else ""

    for firing in reply.firings:
        waits = questions.get(firing.run_id or "", [])
        status, tone = _STATUSES.get("waiting" if waits else firing.status, (firing.status, "gray"))
        stoppable = firing.run_id if can_stop and firing.status == "running" else None
        summary = firing.activity_summary or firing.activity_key
        yield FiringView(
            summary,
            firing.created_at,
            status,
            tone,
            link(firing.session_id),
            firing.error or "",
            stoppable or "",
            waits,
        )
    # A protocol 1 server tells only of the sessions.
    for session in () if reply.firings else reply.sessions:
        yield FiringView(_cause(session), session.created_at, _STATUSES["created"][0], href=link(session.id))


def _cause(session: SessionInfo) -> str:
    started_by = session.started_by_trigger
    return (started_by.activity_summary if started_by else session.title) or "Chat"


def _interval_start(schedule: Schedule, saved: TriggerInfo | None) -> int | None:
    """An interval that is already running goes on counting from where it was."""
    if not (saved and saved.enabled and schedule.every and editable_schedule(saved.source) == schedule):
        return None
    if saved.next_fire_at:
        return saved.next_fire_at - schedule.every * UNIT_MS[schedule.unit or ""]
    return saved.last_fired_at or saved.created_at
