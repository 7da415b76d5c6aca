import pytest

from seed_agents.protocol.providers import accepts_level, context_window, reasoning_levels


@pytest.mark.parametrize(
    ("provider", "model", "levels"),
    [
        ("openai", "o3-mini", "low medium high"),
        ("openai", "gpt-5-mini", "minimal low medium high"),
        ("openai", "gpt-5.1", "low medium high"),
        ("openai", "gpt-5.4", "low medium high xhigh"),
        ("openai", "gpt-5.10", "low medium high xhigh max"),
        ("openai", "gpt-5-chat-latest", ""),
        ("openai", "gpt-4o", ""),
        ("anthropic", "claude-3-7-sonnet-latest", "minimal low medium high"),
        ("anthropic", "claude-opus-4-1", "minimal low medium high"),
        ("anthropic", "claude-3-5-haiku-latest", ""),
        ("google", "gemini-2.5-flash", "minimal low medium high"),
        ("google", "gemini-2.0-flash", ""),
        ("custom", "gpt-5", ""),
    ],
)
def test_reasoning_levels(provider, model, levels):
    assert reasoning_levels(provider, model) == tuple(levels.split())


def test_a_level_that_seeds_apps_offer_is_accepted_where_a_near_one_exists():
    assert accepts_level("anthropic", "claude-opus-5-6", "minimal")
    assert not accepts_level("anthropic", "claude-3-5-haiku-latest", "minimal")
    assert not accepts_level("openai", "gpt-6.1-sol", "minimal")
    assert not accepts_level("google", "gemini-2.5-pro", "max")


@pytest.mark.parametrize(
    ("provider", "model", "tokens"),
    [
        ("anthropic", "anything", 200_000),
        ("openai", "gpt-5.2", 400_000),
        ("openai", "gpt-5-chat-latest", 128_000),
        ("openai", "o3", 200_000),
        ("google", "gemini-2.5-pro", 1_048_576),
        ("openrouter", "anthropic/claude-sonnet-4.5", 200_000),
        ("ollama", "qwen3:8b", 128_000),
    ],
)
def test_context_windows(provider, model, tokens):
    assert context_window(provider, model) == tokens
