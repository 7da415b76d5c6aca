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
    has_sign_in: bool = False
    """Sign in with ChatGPT can take the place of the key."""


PROVIDER_TYPES = {
    kind.id: kind
    for kind in (
        ProviderType(
            "openai",
            "OpenAI",
            "https://api.openai.com/v1",
            key_page="https://platform.openai.com/api-keys",
            has_sign_in=True,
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
_LOW_TO_XHIGH = (*_LOW_TO_HIGH, "xhigh")
_LOW_TO_MAX = (*_LOW_TO_XHIGH, "max")

# The first pattern that matches the model's id wins.
_REASONING_LEVELS: dict[str, list[tuple[str, tuple[str, ...]]]] = {
    "openai": [
        (r".*-chat|o1-(mini|preview)", ()),
        (r"gpt-5-pro", ("high",)),
        (r"gpt-5\.[2-5]-pro", ("medium", "high", "xhigh")),
        (r"o[134]|gpt-5\.1(?!\d)", _LOW_TO_HIGH),
        (r"gpt-5\.[2-5](?!\d)", _LOW_TO_XHIGH),
        (r"gpt-5\.\d|gpt-[6-9]", _LOW_TO_MAX),
        (r"gpt-5", _MINIMAL_TO_HIGH),
    ],
    "anthropic": [
        (r"claude-([a-z]+-[5-9]|opus-4-[7-9])", _LOW_TO_MAX),
        (r"claude-(opus|sonnet)-4-6", (*_LOW_TO_HIGH, "max")),
        (r"claude-(3-7|4|[a-z]+-4)", _MINIMAL_TO_HIGH),
    ],
    "google": [
        (r"(models/)?gemini-helium", ("minimal", *_LOW_TO_XHIGH)),
        (r"(models/)?gemini-4-(hydrogen|neon)", _LOW_TO_XHIGH),
        (r"(models/)?gemini-3-pro", ("low", "high")),
        (r"(models/)?gemini-(3\.\d-pro|3\.[7-9]-flash|[4-9])", _LOW_TO_HIGH),
        (r"(models/)?gemini-(2\.5|3)", _MINIMAL_TO_HIGH),
    ],
}


def reasoning_levels(provider_type: str, model: str) -> tuple[str, ...]:
    rules = _REASONING_LEVELS.get(provider_type, [])
    return next((levels for pattern, levels in rules if re.match(pattern, model, re.IGNORECASE)), ())


def accepts_level(provider_type: str, model: str, level: str) -> bool:
    """Seed's own apps offer `minimal` to `high` on every Claude and Gemini, which then gets its nearest."""
    levels = reasoning_levels(provider_type, model)
    return level in levels or (bool(levels) and provider_type != "openai" and level in _MINIMAL_TO_HIGH)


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
