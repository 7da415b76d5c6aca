"""What makes a trigger valid. The server enforces it, and the form shows each problem at its field."""

import re
from collections.abc import Callable, Collection
from typing import Any, TypeVar

from seed_agents.protocol.actions import trimmed_name
from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.ids import clean_account_id, clean_hm_url
from seed_agents.protocol.runs import FINAL_RUN_STATUSES
from seed_agents.protocol.schedules import UNIT_MS, zone_names
from seed_agents.protocol.triggers import Schedule, TriggerContinuation, TriggerSource

T = TypeVar("T")

ACTIVITY_SOURCES = ("user-mention", "document-comment", "site-update")
SOURCE_TYPES = ("schedule", "webhook", "run-completed", *ACTIVITY_SOURCES)
CONTINUATION_KINDS = ("newThread", "wake", "tool", "script")
WITHOUT_A_MODEL = ("tool", "script")
EVENT_TYPES = ("doc-update", "comment")
MOST_ITEMS = 32
LONGEST_INTERVAL_MS = 366 * 24 * UNIT_MS["hours"]
# The years 2001 to 2286. A time in seconds or microseconds falls outside.
_PLAUSIBLE_MS = range(10**12, 10**13)
_CLOCK = re.compile(r"([01]?[0-9]|2[0-3]):([0-5][0-9])")


class FieldProblem(Malformed):
    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field
        """The model's attribute, such as `time_of_day`."""


def checked_name(name: str | None) -> str:
    return _name("name", "The name", " ".join((name or "").split()))


def checked_source(given: TriggerSource) -> TriggerSource:
    """Tidied, and with only the fields of its type."""
    source = TriggerSource(type=_one_of("type", "The source's type", given.type, SOURCE_TYPES))
    match source.type:
        case "schedule":
            source.schedule = checked_schedule(given.schedule)
        case "run-completed":
            source.agent_id = _optional_name("agent_id", "The agent's id", given.agent_id)
            source.title_match = _optional_name("title_match", "The title", given.title_match)
            if given.status:
                source.status = _one_of("status", "The status", given.status, sorted(FINAL_RUN_STATUSES))
        case "user-mention":
            source.mentioned_accounts = _mentioned(given)
            if (given.resource_prefix or "").strip():
                source.resource_prefix = _cleaned("resource_prefix", clean_hm_url, given.resource_prefix)
        case "document-comment":
            source.resource = _cleaned("resource", clean_hm_url, given.resource)
            if (given.author or "").strip():
                source.author = _cleaned("author", clean_account_id, given.author)
        case "site-update":
            source.resource_prefix = _cleaned("resource_prefix", clean_hm_url, given.resource_prefix)
            types = (
                _one_of("event_types", "An event type", each, EVENT_TYPES) for each in given.event_types or ()
            )
            source.event_types = list(dict.fromkeys(types)) or None
    return source


def checked_schedule(given: Schedule | None) -> Schedule:
    if given is None:
        raise FieldProblem("schedule", "A source of type schedule needs a schedule.")
    schedule = Schedule(
        kind=_one_of("schedule", "The schedule's kind", given.kind, ("interval", "weekly", "once"))
    )
    match schedule.kind:
        case "interval":
            schedule.unit = _one_of("unit", "The unit", given.unit, UNIT_MS)
            schedule.every, most = given.every, LONGEST_INTERVAL_MS // UNIT_MS[schedule.unit]
            if not 1 <= (given.every or 0) <= most:
                raise FieldProblem("every", f"The interval must be a whole number from 1 to {most:,}.")
        case "weekly":
            schedule.days_of_week = sorted(set(given.days_of_week or ()))
            if not schedule.days_of_week:
                raise FieldProblem("days_of_week", "Choose at least one day of the week.")
            if not set(schedule.days_of_week) <= set(range(7)):
                raise FieldProblem("days_of_week", "Days of the week go from 0 (Sunday) to 6 (Saturday).")
            if not (clock := _CLOCK.fullmatch((given.time_of_day or "").strip())):
                raise FieldProblem("time_of_day", "The time of day must be from 00:00 to 23:59.")
            schedule.time_of_day = f"{clock[1]:0>2}:{clock[2]}"
            schedule.timezone = checked_zone(given.timezone)
        case "once":
            schedule.run_at = given.run_at
            if (given.run_at or 0) not in _PLAUSIBLE_MS:
                raise FieldProblem("run_at", "The time, in Unix milliseconds, must be from 2002 to 2285.")
            schedule.timezone = checked_zone(given.timezone) if given.timezone else None
    return schedule


def checked_zone(name: str | None) -> str:
    if zone := zone_names().get("_".join((name or "").lower().split())):
        return zone
    raise FieldProblem("timezone", "The time zone must be a name such as Europe/Berlin or UTC.")


def checked_continuation(given: TriggerContinuation) -> TriggerContinuation:
    """Tidied, and with only the fields of its kind."""
    kind = _one_of("kind", "The continuation's kind", given.kind, CONTINUATION_KINDS)
    checked = TriggerContinuation(kind=kind)
    match kind:
        case "newThread" if given.system_prompt:
            checked.system_prompt = given.system_prompt
            checked.include_agent_system_prompt = given.include_agent_system_prompt
        case "wake":
            checked.signal = _name("signal", "The signal", given.signal)
            checked.run_id = _optional_name("run_id", "The run's id", given.run_id)
            checked.payload = given.payload
        case "tool":
            checked.tool = _name("tool", "The tool's name", given.tool)
        case "script":
            checked.script = (given.script or "").removeprefix("\ufeff")
            if not checked.script.strip():
                raise FieldProblem("script", "The script must not be blank.")
    if kind in WITHOUT_A_MODEL:
        checked.input = given.input
        if given.on_failure:
            checked.on_failure = _one_of("on_failure", "onFailure", given.on_failure, ("none", "thread"))
    if kind != "wake" and given.tools is not None:
        checked.tools = _distinct("tools", "tools", [_name("tools", "A tool's name", t) for t in given.tools])
    return checked


def _mentioned(given: TriggerSource) -> list[str]:
    pasted: list[Any] = given.mentioned_accounts or [(given.model_extra or {}).get("mentionedAccount")]
    if pasted == [None]:
        raise FieldProblem("mentioned_accounts", "Give at least one account.")
    pasted = _distinct("mentioned_accounts", "accounts", list(map(str, pasted)))
    return list(dict.fromkeys(_cleaned("mentioned_accounts", clean_account_id, each) for each in pasted))


def _distinct(field: str, what: str, items: list[str]) -> list[str]:
    if len(distinct := list(dict.fromkeys(items))) > MOST_ITEMS:
        raise FieldProblem(field, f"A trigger can name at most {MOST_ITEMS} {what}.")
    return distinct


def _one_of(field: str, what: str, value: str | None, choices: Collection[str]) -> str:
    for choice in choices:
        if choice.lower() == (value or "").strip().lower():
            return choice
    raise FieldProblem(field, f"{what} must be one of {', '.join(choices)}.")


def _name(field: str, what: str, text: str | None) -> str:
    try:
        return trimmed_name((text or "").replace("\0", ""))
    except ValueError as problem:
        raise FieldProblem(field, f"{what} {problem}.") from None


def _optional_name(field: str, what: str, text: str | None) -> str | None:
    return _name(field, what, text) if text and text.strip() else None


def _cleaned(field: str, clean: Callable[[str], T], pasted: str | None) -> T:
    try:
        return clean(pasted or "")
    except Malformed as problem:
        raise FieldProblem(field, str(problem)) from None
