"""Creating, changing and deleting triggers, for people and agents alike."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING
from uuid import uuid4

from sqlalchemy import Row

from seed_agents.protocol import cbor
from seed_agents.protocol import trigger_rules as rules
from seed_agents.protocol.errors import Malformed, Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.schedules import next_firing
from seed_agents.protocol.triggers import Schedule, TriggerContinuation, TriggerInput
from seed_agents.server.rich_text import in_both_forms
from seed_agents.server.runs import endings
from seed_agents.server.scripts.check import problems_in
from seed_agents.server.store import agents, firings, triggers
from seed_agents.server.store.database import Transaction
from seed_agents.server.text import check_size
from seed_agents.server.tools.validation import can_be_logged
from seed_agents.server.triggers import schedules, secrets

if TYPE_CHECKING:
    from seed_agents.server.server import Server

MOST_TRIGGERS = 100
LARGEST_DATA_KIB = 64

_NEW: JsonMap = {"enabled": True, "continuation": {"kind": "newThread"}, "markdown": "", "prompt": []}


async def columns_of(given: TriggerInput) -> JsonMap:
    """What a new trigger or a patch sets, checked as far as it can be without the store."""
    try:
        columns = await asyncio.to_thread(checked_columns, given)
    except Malformed as problem:
        raise Refusal(str(problem)) from None
    if (script := columns.get("continuation", {}).get("script")) and (found := await problems_in(script)):
        raise Refusal(f"The script cannot run. {' '.join(found)}")
    return columns


def create(tx: Transaction, server: Server, agent: Row, columns: JsonMap, *, by_owner: bool) -> Row:
    if missing := [name for name in ("name", "source") if name not in columns]:
        raise Refusal(f"A new trigger needs a {' and a '.join(missing)}.")
    if len(triggers.of_agent(tx, agent.id)) >= MOST_TRIGGERS:
        raise Refusal(f"An agent can have at most {MOST_TRIGGERS} triggers. Delete one first.")
    values: JsonMap = _NEW | columns | {"id": str(uuid4())}
    values["source"] = _within_sight(tx, agent, values["source"], by_owner)
    if values["source_type"] == "webhook":
        values["sealed_secret"] = secrets.new(server.vault, agent.account, values["id"])
    _check_prompt(values)
    values.setdefault("open_to_strangers", _opens_to_strangers(values["continuation"], by_owner))
    return triggers.create(tx, agent, **values, **_start(tx, server, values))


def update(tx: Transaction, server: Server, trigger: Row, columns: JsonMap, *, by_owner: bool) -> Row:
    # What is sent back unchanged must not restart an interval, or reword a prompt's markdown.
    changes = {name: value for name, value in columns.items() if value != getattr(trigger, name)}
    if "prompt" not in changes:
        changes.pop("markdown", None)
    if "source_type" in changes and "webhook" in (trigger.source_type, changes["source_type"]):
        raise Refusal("A trigger cannot change to or from a webhook. Create a new one.")
    if "source" in changes:
        changes["source"] = _within_sight(tx, agents.of(tx, trigger), changes["source"], by_owner)
    values = trigger._asdict() | changes
    _check_prompt(values)
    if changes.keys() & {"source", "enabled"}:
        changes |= _start(tx, server, values)
    if "continuation" in changes or ("source" in changes and not by_owner):
        changes["open_to_strangers"] = _opens_to_strangers(values["continuation"], by_owner)
    return triggers.change_to(tx, trigger.id, **changes, updated_at=tx.now)


def remove(tx: Transaction, trigger: Row, *, sparing_root: str | None = None) -> None:
    """Its tool calls and scripts stop, as there would be no place left to see or stop them."""
    live = firings.live_without_a_chat(tx, trigger.id)
    triggers.remove(tx, trigger)
    for run in live:
        if run.root_run_id != sparing_root:
            endings.cancel(tx, {}, id=run.id)


def checked_columns(given: TriggerInput) -> JsonMap:
    columns: JsonMap = {}
    if given.name is not None:
        columns["name"] = rules.checked_name(given.name)
    if given.enabled is not None:
        columns["enabled"] = given.enabled
    if given.source:
        source = rules.checked_source(given.source)
        columns |= {"source": source.to_wire(), "source_type": source.type}
    if given.prompt is not None:
        markdown, blocks = in_both_forms("The prompt", given.prompt)
        columns |= {"markdown": markdown, "prompt": [node.to_wire() for node in blocks]}
    if given.continuation:
        columns |= _continuation_columns(rules.checked_continuation(given.continuation))
    return columns


def _continuation_columns(continuation: TriggerContinuation) -> JsonMap:
    for what, data in (("input", continuation.input), ("payload", continuation.payload)):
        if not can_be_logged(data):
            raise Refusal(f"The {what} is nested too deeply.")
        check_size(f"The {what}", cbor.encode(data), LARGEST_DATA_KIB)
    markdown, _ = in_both_forms("The system prompt", continuation.system_prompt or "")
    return {"continuation": continuation.to_wire(), "system_markdown": markdown.strip() or None}


def _check_prompt(values: JsonMap) -> None:
    if values["continuation"]["kind"] == "newThread" and not values["markdown"].strip():
        raise Refusal("A trigger that starts a chat needs a prompt.")


def _within_sight(tx: Transaction, agent: Row, source: JsonMap, by_owner: bool) -> JsonMap:
    """A firing shows a run's title to all of this agent's members, so only its owner can watch others."""
    if source["type"] != "run-completed":
        return source
    watched = source.get("agentId")
    if not by_owner:
        if watched not in (None, agent.id):
            raise Refusal("Only the agent's owner can have it watch the runs of another agent.", 403)
        return source | {"agentId": agent.id}
    if watched and not ((other := agents.find(tx, watched)) and other.account == agent.account):
        raise Refusal("You have no agent with that id on this server.")
    return source


def _opens_to_strangers(continuation: JsonMap, by_owner: bool) -> bool | None:
    """Anyone else's list of tools only narrows, or an agent could be talked into opening itself up."""
    return (by_owner and "tools" in continuation) or None


def _start(tx: Transaction, server: Server, values: JsonMap) -> JsonMap:
    if listens := values["enabled"] and values["source_type"] in rules.ACTIVITY_SOURCES:
        tx.after_commit(server.activity.wanted.set)
    return {"next_fire_at": _first_firing(tx, server, values), "listening_since": tx.now if listens else None}


def _first_firing(tx: Transaction, server: Server, values: JsonMap) -> int | None:
    if not values["enabled"] or values["source_type"] != "schedule":
        return None
    tx.after_commit(server.schedules.changed.set)
    schedule = Schedule.from_wire(values["source"]["schedule"])
    if schedule.run_at is None:
        return next_firing(schedule, tx.now, start=tx.now)
    if firings.with_key(tx, values["id"], schedules.key_of(values["id"], schedule.run_at)):
        raise Refusal("This trigger has fired already. Give it a new time to turn it on again.")
    return schedule.run_at
