"""Every reasoning level on offer reaches the vendor as itself."""

import pytest

from seed_agents.protocol.providers import reasoning_levels
from tests.support.model_chat import Chat

pytestmark = pytest.mark.filterwarnings("ignore:Model .* is deprecated")


def level_in(provider, body):
    """The level's name, or a budget of tokens."""
    if provider == "openai":
        return body["reasoning"]["effort"]
    if provider == "anthropic":
        return body["thinking"].get("budget_tokens") or body["output_config"]["effort"]
    config = {
        name.replace("_", "").lower(): value
        for name, value in body["generationConfig"]["thinkingConfig"].items()
    }
    return config.get("thinkingbudget") or config["thinkinglevel"].lower()


async def levels_sent(provider, model):
    chat = Chat(provider, names=[model])
    for level in reasoning_levels(provider, model):
        await chat.reply(level)
    return tuple(level_in(provider, turn.body) for turn in chat.model.turns)


NAMED = {
    "openai": "o3 gpt-5 gpt-5-pro gpt-5.1 gpt-5.4 gpt-5.5-pro gpt-5.6-terra gpt-6-luna gpt-6.3-astra gpt-7",
    "anthropic": "claude-sonnet-4-6 claude-opus-4-8 claude-haiku-5-5 claude-sonnet-5-6 claude-fable-5-2",
    "google": "gemini-3-pro-preview gemini-3.1-pro-preview gemini-3.5-flash-lite gemini-3.8-flash "
    "gemini-4-argon gemini-4-neon gemini-helium",
}


@pytest.mark.parametrize(
    ("provider", "model"), [(kind, name) for kind in NAMED for name in NAMED[kind].split()]
)
async def test_a_level_is_sent_by_name(provider, model):
    assert await levels_sent(provider, model) == reasoning_levels(provider, model) != ()


@pytest.mark.parametrize(
    ("provider", "model"), [("anthropic", "claude-haiku-4-5"), ("google", "gemini-2.5-flash")]
)
async def test_an_older_model_gets_a_larger_budget_for_each_level(provider, model):
    minimal, low, medium, high = await levels_sent(provider, model)
    assert 0 < minimal < low < medium < high
