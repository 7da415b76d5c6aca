"""Fires the schedules whose time has come. Each trigger's next time is a column, so it outlasts a restart."""

from sqlalchemy import Row

from seed_agents.protocol.schedules import next_firing, wall_clock_at
from seed_agents.protocol.triggers import Schedule
from seed_agents.server.store import triggers
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import present
from seed_agents.server.triggers.firing import Occurrence, fire_or_skip

# Other writers wait for each transaction, so a busy minute is worked off in several.
AT_A_TIME = 10


def fire_those_due(tx: Transaction) -> None:
    for trigger in triggers.due(tx, AT_A_TIME):
        schedule = Schedule.from_wire(trigger.source["schedule"])
        fire_or_skip(tx, trigger, _occurrence(trigger, schedule, tx.now))
        # Counted from now, so that all the times missed while the server was down make one firing.
        following = next_firing(schedule, tx.now, start=trigger.next_fire_at)
        triggers.change_to(tx, trigger.id, next_fire_at=following, enabled=following is not None)


def key_of(trigger_id: str, scheduled_at: int) -> str:
    return f"schedule:{trigger_id}:{scheduled_at}"


def _occurrence(trigger: Row, schedule: Schedule, now: int) -> Occurrence:
    due, zone = trigger.next_fire_at, schedule.timezone or "UTC"
    event = present(
        type="schedule", scheduleKind=schedule.kind, scheduledAt=due, firedAt=now, timezone=schedule.timezone
    )
    summary = f"Scheduled for {wall_clock_at(due, zone):%a %d %b %Y, %H:%M} {zone}"
    return Occurrence(key_of(trigger.id, due), summary, event)
