"""What sets a trigger off and what it then does, in one sentence."""

from collections.abc import Mapping

from seed_agents.protocol.ids import short_account_id
from seed_agents.protocol.schedules import wall_clock_at
from seed_agents.protocol.triggers import Schedule, TriggerContinuation, TriggerSource
from seed_agents.state.agent.triggers.drafts import editable_schedule

_DAY_NAMES = ("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")
_USUAL_DAYS = {tuple(range(7)): "Every day", (1, 2, 3, 4, 5): "Weekdays", (0, 6): "Weekends"}
_ENDINGS = {"succeeded": "succeeds", "failed": "fails", "canceled": "is canceled"}


def summary_of(
    source: TriggerSource, then: TriggerContinuation | None, agent_names: Mapping[str, str]
) -> str:
    return f"{_when(source, agent_names)}, {_then(then)}"


def moment_in_words(instant: int, zone: str) -> str:
    wall = wall_clock_at(instant, zone)
    return f"{wall:%a} {wall.day} {wall:%b %Y, %H:%M}"


def _when(source: TriggerSource, agent_names: Mapping[str, str]) -> str:
    match source.type:
        case "schedule":
            return _schedule_in_words(editable_schedule(source))
        case "webhook":
            return "When its webhook is called"
        case "run-completed":
            whose = f" of {agent_names.get(source.agent_id, 'another agent')}" if source.agent_id else ""
            title = f" with “{source.title_match}” in its title" if source.title_match else ""
            return f"When a run{whose}{title} {_ENDINGS.get(source.status or '', 'finishes')}"
        case "user-mention":
            accounts = source.mentioned_accounts or []
            who = _short(accounts[0]) if len(accounts) == 1 else f"one of {len(accounts)} accounts"
            where = f" in {_short(source.resource_prefix)}" if source.resource_prefix else ""
            return f"When {who} is mentioned{where}"
        case "document-comment":
            return f"When {_short(source.author) or 'someone'} comments on {_short(source.resource)}"
        case "site-update":
            return f"When {_short(source.resource_prefix)} changes"
        case other:
            return f"On {other.replace('-', ' ')}"


def _schedule_in_words(schedule: Schedule | None) -> str:
    match schedule:
        case Schedule(every=int(every), unit=str(unit)):
            return f"Every {unit.removesuffix('s')}" if every == 1 else f"Every {every:,} {unit}"
        case Schedule(days_of_week=list(days)):
            names = [_DAY_NAMES[day] for day in sorted(days, key=lambda day: day or 7)]
            listed = f"Every {names[0]}" if len(names) == 1 else ", ".join(name[:3] for name in names)
            return f"{_USUAL_DAYS.get(tuple(days), listed)} at {schedule.time_of_day} ({schedule.timezone})"
        case Schedule(run_at=int(run_at)):
            zone = schedule.timezone or "UTC"
            return f"On {moment_in_words(run_at, zone)} ({zone})"
        case _:
            return "On a schedule"


def _then(continuation: TriggerContinuation | None) -> str:
    match continuation:
        case None | TriggerContinuation(kind="newThread"):
            return "start a chat"
        case TriggerContinuation(kind="tool"):
            return f"call {continuation.tool}"
        case TriggerContinuation(kind="script"):
            return "run a script"
        case TriggerContinuation(kind="wake"):
            return f"send the signal “{continuation.signal}”"
        case _:
            return continuation.kind


def _short(address: str | None) -> str:
    account, slash, path = (address or "").removeprefix("hm://").partition("/")
    return f"{short_account_id(account)}{slash}{path}" if len(account) > 24 else address or ""
