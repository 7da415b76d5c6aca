"""When a schedule fires. The server acts on this arithmetic and the page previews it."""

from collections.abc import Iterator
from datetime import datetime, time, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from seed_agents.protocol.triggers import Schedule

UNIT_MS = {"minutes": 60_000, "hours": 3_600_000}
# Files beside the zones. `localtime` would mean one place to a server and another to a page.
_NOT_PLACES = {"localtime", "Factory"}


@cache
def zone_names() -> dict[str, str]:
    """IANA names, by their lower case."""
    return {name.lower(): name for name in sorted(available_timezones() - _NOT_PLACES)}


def firings_after(schedule: Schedule, after: int, start: int) -> Iterator[int]:
    """The times later than `after`, in order, of a valid schedule. An interval counts from `start`."""
    while (following := next_firing(schedule, after, start)) is not None:
        yield (after := following)


def next_firing(schedule: Schedule, after: int, start: int) -> int | None:
    match schedule:
        case Schedule(kind="interval", every=int(every), unit=str(unit)):
            period = every * UNIT_MS[unit]
            return start + period * (max(after - start, 0) // period + 1)
        case Schedule(kind="weekly", days_of_week=list(days), time_of_day=str(clock), timezone=str(zone)):
            return _next_weekly(days, time.fromisoformat(clock), zone, after)
        case Schedule(kind="once", run_at=int(run_at)) if run_at > after:
            return run_at
    return None


def instant_of(wall_clock: datetime, zone: str) -> int:
    """A time that the clocks repeat means its first pass. One that they skip moves on by the gap."""
    return round(wall_clock.replace(tzinfo=ZoneInfo(zone), fold=0).timestamp() * 1000)


def wall_clock_at(instant: int, zone: str) -> datetime:
    return datetime.fromtimestamp(instant // 1000, ZoneInfo(zone))


def _next_weekly(days: list[int], clock: time, zone: str, after: int) -> int:
    today = wall_clock_at(after, zone).date()
    # From yesterday, since a gap late in the evening can move that day's firing past midnight.
    dates = (today + timedelta(days=ahead) for ahead in range(-1, 9))
    instants = (
        instant_of(datetime.combine(day, clock), zone) for day in dates if day.isoweekday() % 7 in days
    )
    return next(instant for instant in instants if instant > after)
