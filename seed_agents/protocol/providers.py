"""The kinds of model provider, which reasoning levels their models take, and how much each can read."""

import re
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class ProviderType:
    id: str
    label: str
    base_url: str
    api: Literal["openai", "anthropic", "google"] = "openai"
    key_page: str = ""
    """Where a person gets a key."""
    self_hosted: bool = False
    """The base URL can be changed and the key is optional."""


PROVIDER_TYPES = {
    kind.id: kind
    for kind in (
        ProviderType(
            "openai", "OpenAI", "https://api.openai.com/v1", key_page="https://platform.openai.com/api-keys"
        ),
        ProviderType(
            "anthropic",
            "Anthropic",
            "https://api.anthropic.com",
            "anthropic",
            "https://console.anthropic.com/settings/keys",
        ),
        ProviderType(
            "google",
            "Google",
            "https://generativelanguage.googleapis.com",
            "google",
            "https://aistudio.google.com/apikey",
        ),
        ProviderType(
            "openrouter", "OpenRouter", "https://openrouter.ai/api/v1", key_page="https://openrouter.ai/keys"
        ),
        ProviderType(
            "deepseek",
            "DeepSeek",
            "https://api.deepseek.com",
            key_page="https://platform.deepseek.com/api_keys",
        ),
        ProviderType(
            "groq", "Groq", "https://api.groq.com/openai/v1", key_page="https://console.groq.com/keys"
        ),
        ProviderType("xai", "xAI", "https://api.x.ai/v1", key_page="https://console.x.ai"),
        ProviderType("ollama", "Ollama", "http://localhost:11434/v1", self_hosted=True),
        ProviderType("custom", "Custom", "", self_hosted=True),
    )
}

_LOW_TO_HIGH = ("low", "medium", "high")
_MINIMAL_TO_HIGH = ("minimal", *_LOW_TO_HIGH)

# The first pattern that matches the model's id wins.
_REASONING_LEVELS: dict[str, list[tuple[str, tuple[str, ...]]]] = {
    "openai": [
        (r".*-chat", ()),
        (r"o[134]|gpt-5\.1(?!\d)", _LOW_TO_HIGH),
        (r"gpt-5\.\d|gpt-[6-9]", (*_LOW_TO_HIGH, "xhigh")),
        (r"gpt-5", _MINIMAL_TO_HIGH),
    ],
    "anthropic": [(r"claude-(3-7|[4-9]|[a-z]+-[4-9])", _MINIMAL_TO_HIGH)],
    "google": [(r"(models/)?gemini-(2\.5|[3-9])", _MINIMAL_TO_HIGH)],
}


def reasoning_levels(provider_type: str, model: str) -> tuple[str, ...]:
    rules = _REASONING_LEVELS.get(provider_type, [])
    return next((levels for pattern, levels in rules if re.match(pattern, model, re.IGNORECASE)), ())


def api_key_secret_name(provider_name: str) -> str:
    """The name under which Seed's own apps store a provider's key."""
    return f"{provider_name}-api-key"


# The first pattern found in the model's id wins.
_CONTEXT_WINDOWS = [
    (r"claude|(^|/)o[134](-|$)", 200_000),
    (r"gemini|gpt-4\.1", 1_048_576),
    (r"gpt-[5-9](?!.*-chat)", 400_000),
]
_DEFAULT_CONTEXT_WINDOW = 128_000


def context_window(provider_type: str, model: str) -> int:
    name = {"anthropic": "claude", "google": "gemini"}.get(provider_type, model.lower())
    sizes = (size for pattern, size in _CONTEXT_WINDOWS if re.search(pattern, name))
    return next(sizes, _DEFAULT_CONTEXT_WINDOW)
