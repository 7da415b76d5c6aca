"""Between a trigger and the text in its form."""

import re
from collections.abc import Collection, Mapping
from dataclasses import asdict, fields
from datetime import datetime
from typing import Any, TypeVar

from pydantic_core import from_json

from seed_agents.hypermedia.markdown import revise, to_markdown
from seed_agents.protocol import trigger_rules as rules
from seed_agents.protocol.blocks import RichText
from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.model import WireModel, json_text
from seed_agents.protocol.schedules import instant_of, wall_clock_at
from seed_agents.protocol.trigger_rules import FieldProblem
from seed_agents.protocol.triggers import (
    Schedule,
    TriggerContinuation,
    TriggerInfo,
    TriggerInput,
    TriggerSource,
)
from seed_agents_ui.triggers.views import KEPT, TriggerDraft

Part = TypeVar("Part", bound=WireModel)

_NAMES = [field.name for field in fields(TriggerDraft)]
_OF_SOURCE = set(_NAMES[_NAMES.index("type") : _NAMES.index("prompt")])
_OF_CONTINUATION = set(_NAMES[_NAMES.index("kind") :])
_FENCED = re.compile(r"\s*```\w*\r?\n(.*)```\s*", re.DOTALL)


def editable_schedule(source: TriggerSource) -> Schedule | None:
    """None if it is not a schedule, or is one with more to it than we know."""
    try:
        return (
            None
            if source.schedule and source.schedule.model_extra
            else rules.checked_schedule(source.schedule)
        )
    except Malformed:
        return None


def draft_of(trigger: TriggerInfo) -> TriggerDraft:
    parts = _source_fields(trigger.source) | _continuation_fields(trigger.continuation)
    given = {name: str(value) for name, value in parts.items() if name in _NAMES and value is not None}
    return TriggerDraft(name=trigger.name, prompt=_markdown(trigger.prompt), **given)


def filled(draft: TriggerDraft, values: Mapping[str, str]) -> TriggerDraft:
    """The draft with what a browser sent."""
    return TriggerDraft(**asdict(draft) | {name: values[name] for name in _NAMES if name in values})


def new_trigger(draft: TriggerDraft, now: int) -> TriggerInput:
    name, source, continuation = rules.checked_name(draft.name), _source(draft, now), _continuation(draft)
    # Seed's own servers want a prompt for a wake too, although nothing reads it.
    prompt = _prompt(draft) or (name if draft.kind == "wake" else None)
    return TriggerInput(name=name, source=source, continuation=continuation, prompt=prompt)


def patch_of(
    trigger: TriggerInfo, values: Mapping[str, str], touched: Collection[str], now: int
) -> TriggerInput:
    """Only the parts that the person edited, so that another's changes and unknown settings stay."""
    current = draft_of(trigger)
    draft, patch = filled(current, values), TriggerInput()
    changed = {name for name in _NAMES if name in touched and getattr(draft, name) != getattr(current, name)}
    if "name" in changed:
        patch.name = rules.checked_name(draft.name)
    if changed & _OF_SOURCE and draft.type != KEPT:
        patch.source = _with_unknown(_source(draft, now), trigger.source, draft.type == current.type)
    if changed & _OF_CONTINUATION and draft.kind != KEPT:
        patch.continuation = _with_unknown(
            _continuation(draft), trigger.continuation, draft.kind == current.kind
        )
        if patch.continuation.system_prompt and trigger.continuation and "system_prompt" not in changed:
            patch.continuation.system_prompt = trigger.continuation.system_prompt
    prompt = _prompt(draft)
    if "prompt" in changed:
        before = trigger.prompt
        patch.prompt = revise(before, prompt) if prompt and isinstance(before, list) else prompt
    return patch


def schedule_of(draft: TriggerDraft) -> Schedule:
    given = Schedule(
        kind=draft.schedule,
        every=int(every) if re.fullmatch(r"\d{1,9}", every := draft.every.strip()) else None,
        unit=draft.unit,
        days_of_week=[day for day in range(7) if str(day) in draft.days_of_week],
        time_of_day=draft.time_of_day,
        timezone=draft.timezone,
    )
    if draft.schedule == "once":
        zone = rules.checked_zone(draft.timezone)
        try:
            given.run_at = instant_of(datetime.fromisoformat(draft.run_at), zone)
        except ValueError:
            raise FieldProblem("run_at", "Choose a date and a time.") from None
    return rules.checked_schedule(given)


def _source_fields(source: TriggerSource) -> dict[str, Any]:
    schedule = editable_schedule(source)
    known_events = set(source.event_types or ()) <= set(rules.EVENT_TYPES)
    if (
        source.type not in rules.SOURCE_TYPES
        or not known_events
        or (source.type == "schedule" and not schedule)
    ):
        return {"type": KEPT}
    found = {name: getattr(source, name) for name in TriggerSource.model_fields} | {
        "mentioned_accounts": "\n".join(source.mentioned_accounts or ()),
        "event_types": ",".join(each for each in rules.EVENT_TYPES if each in (source.event_types or each)),
    }
    if schedule:
        found |= schedule.model_dump(exclude={"kind"}) | {"schedule": schedule.kind}
        found["days_of_week"] = schedule.days_of_week and ",".join(map(str, schedule.days_of_week))
        if schedule.run_at:
            found["timezone"] = zone = schedule.timezone or "UTC"
            found["run_at"] = f"{wall_clock_at(schedule.run_at, zone):%Y-%m-%dT%H:%M}"
    return found


def _continuation_fields(continuation: TriggerContinuation | None) -> dict[str, Any]:
    if continuation is None:
        return {}
    if continuation.kind not in rules.CONTINUATION_KINDS:
        return {"kind": KEPT}
    return {name: getattr(continuation, name) for name in TriggerContinuation.model_fields} | {
        "system_prompt": _markdown(continuation.system_prompt),
        "with_agent_prompt": "" if continuation.include_agent_system_prompt is False else "on",
        "payload": _as_json(continuation.payload),
        "input": _as_json(continuation.input),
        "on_failure": "thread" if continuation.on_failure == "thread" else "",
        "limit_tools": "" if continuation.tools is None else "on",
        "tools": ", ".join(continuation.tools or ()),
    }


def _source(draft: TriggerDraft, now: int) -> TriggerSource:
    schedule = schedule_of(draft) if draft.type == "schedule" else None
    if schedule and schedule.run_at and schedule.run_at <= now:
        raise FieldProblem("run_at", f"That time has passed in {schedule.timezone}.")
    if draft.type == "site-update" and not draft.event_types:
        raise FieldProblem("event_types", "Choose at least one kind of change.")
    texts = ("type", "resource", "author", "resource_prefix", "agent_id", "status", "title_match")
    lists = {name: _items(getattr(draft, name)) for name in ("mentioned_accounts", "event_types")}
    given = {name: getattr(draft, name) for name in texts} | lists | {"schedule": schedule}
    return rules.checked_source(TriggerSource.model_validate(given))


def _continuation(draft: TriggerDraft) -> TriggerContinuation:
    given = TriggerContinuation(
        kind=draft.kind,
        system_prompt=draft.system_prompt.strip(),
        include_agent_system_prompt=bool(draft.with_agent_prompt),
        signal=draft.signal,
        run_id=draft.run_id,
        payload=_from_json("payload", draft.payload) if draft.kind == "wake" else None,
        tool=draft.tool,
        script=_unfenced(draft.script),
        input=_from_json("input", draft.input) if draft.kind in rules.WITHOUT_A_MODEL else None,
        on_failure=draft.on_failure,
        tools=_items(draft.tools) if draft.limit_tools else None,
    )
    return rules.checked_continuation(given)


def _prompt(draft: TriggerDraft) -> str:
    if draft.kind == "newThread" and not draft.prompt.strip():
        raise FieldProblem("prompt", "Say what the agent should do.")
    return draft.prompt.strip()


def _with_unknown(edited: Part, stored: Part | None, same_kind: bool) -> Part:
    return edited.model_copy(update=stored.model_extra) if stored and same_kind else edited


def _markdown(text: RichText | None) -> str:
    return to_markdown(text) if isinstance(text, list) else text or ""


def _items(text: str) -> list[str]:
    return re.findall(r"[^\s,;\ufeff\[\]\"']+", text)


def _unfenced(text: str) -> str:
    fenced = _FENCED.fullmatch(text := text.removeprefix("\ufeff"))
    return fenced[1] if fenced else text


def _as_json(value: Any) -> str:
    return "" if value is None else json_text(value, indent=2)


def _from_json(field: str, text: str) -> Any:
    try:
        return from_json(_unfenced(text).strip() or "null", allow_inf_nan=False)
    except ValueError as problem:
        raise FieldProblem(field, f"This is not JSON: {problem}.") from None
