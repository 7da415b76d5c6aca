import pytest

from seed_agents.state.runs.context import context_use
from tests.support.run_records import events_at


def reply(**usage):
    return 1, {"type": "message", "role": "assistant", "content": "", "meta": {"usage": usage}}


@pytest.mark.parametrize(
    ("tokens", "percent", "level"),
    [(1, 1, "calm"), (699, 69, "calm"), (700, 70, "high"), (850, 85, "critical"), (5000, 100, "critical")],
)
def test_levels(tokens, percent, level):
    use = context_use(events_at(reply(input=tokens)), 1000)
    assert (use.percent, use.level) == (percent, level)


def test_the_newest_report_counts_with_its_cache_and_without_its_output():
    events = events_at(reply(input=900), reply(input=100, cacheRead=200, cacheWrite=50, output=400), reply())
    assert context_use(events, 1000).summary == "Context: 350 of 1k tokens"
    assert context_use(events[2:], 1000) is None
