"""`~/triggers/`: an agent reads, writes and deletes its own triggers."""

from datetime import datetime

from pydantic_core import from_json
from sqlalchemy import Row

from seed_agents.protocol.errors import Malformed, Refusal
from seed_agents.protocol.model import JsonMap, json_text
from seed_agents.protocol.signing import now_ms
from seed_agents.protocol.times import utc_at
from seed_agents.protocol.trigger_rules import checked_name
from seed_agents.protocol.triggers import TriggerInput
from seed_agents.server.store import firings, sessions, triggers
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import present
from seed_agents.server.text import count
from seed_agents.server.tools.context import ToolContext, ToolError
from seed_agents.server.tools.paging import page_of_items, page_of_text
from seed_agents.server.triggers import editing

GUIDE_ADDRESS = "~/tools/write/triggers"
RECENT_FIRINGS = 5


async def read(context: ToolContext, rest: str, arguments: JsonMap) -> JsonMap:
    offset = arguments["options"].get("offset", 0)
    if name := _name_in(rest):
        facts, document = await context.server.db.read(_one, context.agent.id, name)
        return facts | page_of_text("content", json_text(document), offset)
    listed = [_overview(each) for each in await context.server.db.read(triggers.of_agent, context.agent.id)]
    return {
        "summary": f"You have {count(len(listed), 'trigger')}.",
        "now": _readable(now_ms()),
        "guide": GUIDE_ADDRESS,
        **page_of_items("triggers", listed, offset),
    }


async def write(context: ToolContext, rest: str, arguments: JsonMap) -> JsonMap:
    if not (name := _name_in(rest)):
        raise ToolError("Put the trigger's name in the address: ~/triggers/<name>.")
    if arguments["options"].get("delete"):
        return await context.server.db.write(_delete, context, name)
    try:
        columns = await editing.columns_of(_parsed(arguments.get("content", "")))
        trigger = await context.server.db.write(_save, context, name, columns)
    except (Refusal, Malformed) as problem:
        raise ToolError(f"{problem} Read {GUIDE_ADDRESS} for examples.") from None
    # The secret stays out, because people who may only read this agent can read its chats.
    url = " Its URL is on your Triggers tab, for a person to copy." if trigger.sealed_secret else ""
    return {"summary": f"Saved the trigger {trigger.name}.{url}", **_overview(trigger)}


def _name_in(rest: str) -> str:
    return " ".join(rest.strip("/").removesuffix(".json").split())


def _named(tx: Transaction, agent_id: str, name: str) -> Row | None:
    everything = triggers.of_agent(tx, agent_id)
    found = [each for each in everything if name.casefold() in (each.id, each.name.casefold())]
    if len(found) > 1:
        raise ToolError(f"Several have that name. Use an id: {', '.join(each.id for each in found)}.")
    return found[0] if found else None


def _overview(trigger: Row) -> JsonMap:
    return present(
        id=trigger.id,
        name=trigger.name,
        enabled=trigger.enabled,
        source=trigger.source,
        nextFiring=_readable(trigger.next_fire_at),
        lastFired=_readable(trigger.last_fired_at),
        lastError=trigger.last_error,
    )


def _one(tx: Transaction, agent_id: str, name: str) -> tuple[JsonMap, JsonMap]:
    if (trigger := _named(tx, agent_id, name)) is None:
        raise ToolError("You have no trigger with that name. Read ~/triggers/ for the list.", 404)
    recent = [firings.info(each) for each in firings.newest(tx, trigger.id, RECENT_FIRINGS)]
    facts = {"summary": f"The trigger {trigger.name}.", **_overview(trigger), "firings": recent}
    document = {name: getattr(trigger, name) for name in ("name", "enabled", "source", "continuation")}
    return facts, document | {"prompt": trigger.markdown}


def _parsed(content: str) -> TriggerInput:
    try:
        fields = from_json(content.removeprefix("\ufeff"), allow_inf_nan=False)
    except ValueError as error:
        raise Refusal(f"The content must be the trigger as JSON ({error}).") from None
    match fields:
        case {"source": {"schedule": {"runAt": str(moment)} as schedule}}:
            schedule["runAt"] = _instant(moment)
    given = TriggerInput.from_wire(fields)
    if given.model_extra:
        raise Refusal(f"A trigger has only these fields: {', '.join(TriggerInput.model_fields)}.")
    return given


def _instant(text: str) -> int:
    """Models are poor at counting milliseconds, so they may write the time out."""
    try:
        if (moment := datetime.fromisoformat(text.strip())).tzinfo:
            return round(moment.timestamp() * 1000)
    except ValueError:
        pass
    raise Refusal("runAt needs a date, a time and an offset, as in 2030-05-17T09:00+02:00.")


def _save(tx: Transaction, context: ToolContext, name: str, columns: JsonMap) -> Row:
    existing = _named(tx, context.agent.id, name)
    source = columns.get("source", {})
    if source.get("schedule", {}).get("runAt", tx.now) < tx.now and not (
        existing and existing.source == source
    ):
        raise Refusal(f"That time has passed. It is now {_readable(tx.now)}.")
    if context.only is not None:
        continuation = columns.get("continuation") or (
            existing.continuation if existing else {"kind": "newThread"}
        )
        columns = columns | {"continuation": _narrowed(continuation, set(context.only))}
    if columns.keys() & {"markdown", "continuation"}:
        columns = columns | {"project_id": _project_of(tx, context)}
    # The address names it, so that a write that is repeated after a crash finds it.
    if not (existing and existing.id == name):
        columns = columns | {"name": existing.name if existing else checked_name(name)}
    if existing:
        return editing.update(tx, context.server, existing, columns, by_owner=False)
    return editing.create(tx, context.server, context.agent, columns, by_owner=False)


def _project_of(tx: Transaction, context: ToolContext) -> str | None:
    """Otherwise a run could leave its project's team by way of a trigger."""
    chat = context.session_id and sessions.find(tx, context.session_id)
    place = chat or (context.run and triggers.behind(tx, context.run))
    return getattr(place, "project_id", None)


def _narrowed(continuation: JsonMap, allowed: set[str]) -> JsonMap:
    """A run that was given only some tools cannot get the rest by way of a trigger."""
    if continuation["kind"] == "wake":
        raise Refusal("A run with only some of the agent's tools cannot signal other runs.")
    return continuation | {"tools": sorted(allowed.intersection(continuation.get("tools", allowed)))}


def _delete(tx: Transaction, context: ToolContext, name: str) -> JsonMap:
    if trigger := _named(tx, context.agent.id, name):
        editing.remove(tx, trigger, sparing_root=context.run.root_run_id if context.run else None)
    summary = f"Deleted the trigger {trigger.name}." if trigger else f"There was no trigger {name} to delete."
    return {"summary": summary, "name": name, "deleted": trigger is not None}


def _readable(instant: int | None) -> str | None:
    return utc_at(instant).isoformat() if instant else None
