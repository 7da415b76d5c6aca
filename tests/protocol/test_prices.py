import subprocess
import sys
from datetime import UTC, datetime

import pytest
from genai_prices import Usage

from seed_agents.protocol.costs import Cost, price, unknown
from seed_agents.protocol.providers import PROVIDER_TYPES
from tests.support.model_chat import STAND_INS


def moment(*parts):
    return int(datetime(*parts, tzinfo=UTC).timestamp() * 1000)


def dollars(provider, model, at=(2025, 11, 1), **counts):
    cost = price(provider, model, Usage(**counts), moment(*at))
    assert not cost.unpriced
    return cost.nano_usd / 1e9


def test_cache_reads_and_writes_have_their_own_rates_and_reasoning_is_part_of_the_output():
    counts = {"cache_read_tokens": 10_000, "cache_write_tokens": 2000, "output_reasoning_tokens": 300}
    found = dollars("anthropic", "claude-sonnet-4-5", input_tokens=13_000, output_tokens=500, **counts)
    assert found == pytest.approx((1000 * 3 + 10_000 * 0.3 + 2000 * 3.75 + 500 * 15) / 1e6)


def test_a_long_prompt_moves_the_whole_request_to_a_dearer_tier():
    assert dollars("anthropic", "claude-sonnet-4-5", input_tokens=200_000) == 0.6
    assert dollars("anthropic", "claude-sonnet-4-5", input_tokens=250_000) == 1.5


def test_loading_and_using_the_prices_opens_no_socket_and_starts_no_updater():
    program = """
import os, sys, threading
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(1))
from genai_prices import Usage
from seed_agents.protocol.costs import price
found = [price("openai", model, Usage(input_tokens=9), 0).unpriced for model in ("gpt-5", "gpt-nonesuch")]
print(found, threading.active_count())
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[0, 1] 1\n"


def test_a_request_has_the_price_of_its_own_day():
    before, after = (dollars("openai", "o3", (2025, month, 1), input_tokens=10**6) for month in (5, 7))
    assert (before, after) == (10, 2)


@pytest.mark.parametrize("provider", [kind.id for kind in PROVIDER_TYPES.values() if not kind.self_hosted])
def test_the_library_knows_each_vendor_by_our_name(provider):
    assert dollars(provider, STAND_INS[provider][1], input_tokens=1000) > 0


@pytest.mark.parametrize(
    ("provider", "model", "counts", "cost"),
    [
        ("openai", "gpt-nonesuch", {"input_tokens": 9}, unknown("no-price")),
        ("openai-codex", "gpt-5", {"input_tokens": 9}, unknown("no-price")),
        ("custom", "gpt-5", {"input_tokens": 9}, unknown("own-endpoint")),
        ("ollama", "gpt-5", {"input_tokens": 9}, unknown("own-endpoint")),
        ("openai", "gpt-5", {}, unknown("no-usage")),
        ("openai", "gpt-5", {"input_tokens": 9, "cache_read_tokens": 10}, unknown("no-usage")),
        ("openrouter", "google/lyria-3-pro-preview", {"input_tokens": 9}, unknown("no-price")),
        ("openrouter", "deepseek/deepseek-r1:free", {"input_tokens": 9}, Cost()),
        ("google", "models/gemini-2.5-flash", {"input_tokens": 10}, Cost(nano_usd=3000)),
    ],
)
def test_only_a_free_model_costs_nothing(provider, model, counts, cost):
    assert price(provider, model, Usage(**counts), moment(2025, 11, 1)) == cost
