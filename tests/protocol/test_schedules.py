from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seed_agents.protocol.schedules import firings_after, next_firing, zone_names
from seed_agents.protocol.triggers import Schedule
from tests.support.triggers import weekly

AWKWARD = ["Europe/Berlin", "America/Nuuk", "America/Santiago", "Australia/Lord_Howe", "Africa/Casablanca"]
seeded = settings(derandomize=True, deadline=None, max_examples=120)


def ms(utc):
    return int(datetime.fromisoformat(utc).replace(tzinfo=UTC).timestamp()) * 1000


@pytest.mark.parametrize(
    ("clock", "zone", "expected"),
    [
        ("08:15", "Europe/Berlin", ["2027-03-27 07:15", "2027-03-28 06:15", "2027-03-29 06:15"]),
        ("02:30", "Europe/Berlin", ["2027-10-30 00:30", "2027-10-31 00:30", "2027-11-01 01:30"]),
        ("02:30", "Europe/Berlin", ["2027-03-27 01:30", "2027-03-28 01:30", "2027-03-29 00:30"]),
        ("01:45", "Australia/Lord_Howe", ["2027-04-02 14:45", "2027-04-03 14:45", "2027-04-04 15:15"]),
        ("23:30", "America/Nuuk", ["2027-03-27 01:30", "2027-03-28 01:30", "2027-03-29 00:30"]),
        ("08:00", "Pacific/Apia", ["2011-12-29 18:00", "2011-12-30 18:00", "2011-12-31 18:00"]),
    ],
    ids=["spring", "repeated", "skipped", "half an hour", "skipped past midnight", "a day skipped"],
)
def test_a_daily_time_across_a_change_of_clocks(clock, zone, expected):
    schedule, times = Schedule.from_wire(weekly(clock, zone)), list(map(ms, expected))
    assert list(islice(firings_after(schedule, times[0] - 1, 0), 3)) == times
    for earlier, later in pairwise(times):
        assert {next_firing(schedule, now, 0) for now in range(earlier, later, 600_000)} == {later}


@seeded
@given(
    zone=st.sampled_from(AWKWARD) | st.sampled_from(sorted(zone_names().values())),
    hour=st.sampled_from([0, 1, 2, 3, 23]) | st.integers(0, 23),
    minute=st.integers(0, 59),
    days=st.sets(st.integers(0, 6), min_size=1),
    year=st.integers(2024, 2040),
)
def test_each_chosen_day_of_a_year_fires_once_at_the_time_on_the_wall(zone, hour, minute, days, year):
    schedule = Schedule.from_wire(weekly(f"{hour:02}:{minute:02}", zone, days))
    first = datetime(year, 1, 10, hour, minute)
    wanted = [day for n in range(365) if int(f"{(day := first + timedelta(n)):%w}") in days]
    before = int(first.replace(tzinfo=ZoneInfo(zone)).timestamp()) * 1000 - 1

    def wall(instant):
        return datetime.fromtimestamp(instant / 1000, ZoneInfo(zone))

    for day, instant in zip(wanted, firings_after(schedule, before, 0), strict=False):
        shown = wall(instant)
        assert shown.fold == 0
        if late := shown.replace(tzinfo=None) - day:
            assert late == shown.utcoffset() - wall(instant - 3 * 3_600_000).utcoffset()


@seeded
@given(every=st.integers(1, 5000), start=st.integers(10**12, 10**13), later=st.integers(-(10**6), 10**11))
def test_an_interval_keeps_to_its_grid_however_late_it_is_asked(every, start, later):
    period = every * 60_000
    following = next_firing(Schedule(kind="interval", every=every, unit="minutes"), start + later, start)
    assert (following - start) % period == 0
    assert 0 < following - max(start, start + later) <= period


def test_a_single_time_comes_once():
    once = Schedule(kind="once", run_at=5000)
    assert list(firings_after(once, 4999, 0)) == [5000]
    assert list(firings_after(once, 5000, 0)) == []
