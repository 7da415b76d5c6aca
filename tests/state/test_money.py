import pytest

from seed_agents.protocol.costs import Cost, DailyCost
from seed_agents.state.agent.cost import period_of
from seed_agents.state.costs import money, of_reply
from tests.support.run_records import events_at

USAGE = {"input": 1000, "cacheRead": 10_000, "output": 500, "total": 11_500}


@pytest.mark.parametrize(
    ("nano_usd", "unpriced", "text"),
    [
        (0, 0, "$0.00"),
        (0, 3, "unknown"),
        (75, 0, "$0.000000075"),
        (4_249_000, 0, "$0.0042"),
        (99_900_000, 1, "at least $0.10"),
        (1_234_567_000_000, 0, "$1,234.57"),
    ],
)
def test_amounts_stay_readable(nano_usd, unpriced, text):
    assert money(Cost(nano_usd=nano_usd, unpriced=unpriced)) == text


@pytest.mark.parametrize(
    ("meta", "text"),
    [
        ({"provider": "anthropic", "model": "claude-sonnet-4-5", "usage": USAGE}, "$0.013"),
        ({"provider": "openai-codex", "model": "gpt-5", "usage": USAGE}, "unknown: this model has no"),
        ({"provider": "custom", "model": "gpt-5", "usage": USAGE}, "unknown: a custom or Ollama"),
        ({"provider": "openai", "model": "gpt-5", "usage": {"input": -5}}, "unknown: the provider gave no"),
        ({"provider": "openai", "model": "gpt-5"}, "unknown"),
        ({"provider": "openai", "model": "gpt-5", "usage": USAGE, "cost": {"nanoUsd": 10**9}}, "$1.00"),
    ],
)
def test_another_servers_reply_is_priced_if_it_says_enough(meta, text):
    [reply] = events_at(
        (1_762_000_000_000, {"type": "message", "role": "assistant", "content": "", "meta": meta})
    )
    assert of_reply(reply).startswith(text)


def test_a_period_lists_the_dearest_model_first_and_says_what_is_unknown():
    def day(number, provider, model, **cost):
        return DailyCost(
            day=number, provider=provider, model=model, requests=2, tokens=600, cost=Cost(**cost)
        )

    days = [day(1, "ollama", "a", unpriced=2), *(day(n, "xai", "b", nano_usd=10**9) for n in (1, 2))]
    period = period_of("Ever", days)
    assert (period.cost, period.requests) == ("at least $2.00", "6 requests")
    assert [(each.provider, each.tokens, each.cost) for each in period.models] == [
        ("xAI", "1.2k", "$2.00"),
        ("Ollama", "600", "unknown"),
    ]
    assert period.note.startswith("The full cost of 2 requests is unknown.")
