import pytest

from seed_agents.state.default_model import default_model


@pytest.mark.parametrize(
    ("provider_type", "listed", "expected"),
    [
        ("openai", "dall-e-3 gpt-4.1 gpt-5.10 gpt-5.2 gpt-5.11-pro gpt-4-0613", "gpt-5.10"),
        (
            "anthropic",
            "claude-opus-4-6 claude-sonnet-4-20250514 claude-sonnet-4-5-20250929",
            "claude-sonnet-4-5-20250929",
        ),
        ("google", "gemini-2.0-flash gemini-2.5-flash-image gemini-2.5-flash", "gemini-2.5-flash"),
        ("groq", "whisper-large-v3 llama-guard-4 llama-3.3-70b", "llama-3.3-70b"),
        ("ollama", "nomic-embed-text:latest qwen3:8b", "qwen3:8b"),
        ("ollama", "nomic-embed-text:latest", ""),
    ],
)
def test_suggests_a_model_that_can_chat(provider_type, listed, expected):
    assert default_model(provider_type, listed.split()) == expected
