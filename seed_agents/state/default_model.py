"""Which of a provider's models to suggest. Lists come in any order, and hold models that cannot chat."""

import re

_VERSION = r"\d{1,2}(?:[.-]\d{1,2})?"
# Each vendor's general-purpose line, neither its dearest nor its weakest. The newest version listed wins.
_EVERYDAY_MODELS = {
    "openai": rf"gpt-({_VERSION})(?:-sol)?",
    "anthropic": rf"claude-sonnet-({_VERSION})(?:-\d{{8}})?",
    "google": rf"(?:models/)?gemini-({_VERSION})-flash",
    "openrouter": rf"anthropic/claude-sonnet-({_VERSION})",
    "deepseek": r"deepseek-chat()",
    "groq": r"openai/gpt-oss-120b()",
    "xai": rf"grok-({_VERSION})(?:-\d{{4}})?",
}
_NOT_FOR_CHAT = re.compile(r"embed|rerank|whisper|tts|guard|moderation|image|minilm|\bbge", re.IGNORECASE)


def default_model(provider_type: str, model_ids: list[str]) -> str:
    """Empty if none of them can chat."""
    pattern = _EVERYDAY_MODELS.get(provider_type)
    if matches := [match for model in model_ids if pattern and (match := re.fullmatch(pattern, model))]:
        return max(matches, key=lambda match: [int(part) for part in re.findall(r"\d+", match[1])])[0]
    return next((model for model in model_ids if not _NOT_FOR_CHAT.search(model)), "")
