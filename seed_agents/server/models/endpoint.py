"""Where a provider is and how to be let in."""

from dataclasses import dataclass, field
from typing import Protocol
from urllib.parse import urlsplit

from seed_agents.net import PUBLIC, Policy
from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.pasted import clean_api_key, clean_base_url
from seed_agents.protocol.providers import PROVIDER_TYPES, ProviderType
from seed_agents.server.models.failure import ModelFailure

# A model on someone's own processor can take many minutes to read a long prompt.
_SELF_HOSTED_SILENCE_SECONDS = 900


class TokenSource(Protocol):
    async def access_token(self, rejected: str | None = None) -> str:
        """A current token other than `rejected`, or a `ModelFailure`."""
        ...


@dataclass(frozen=True)
class Endpoint:
    type: str
    base_url: str
    api_key: str = field(default="", repr=False)
    policy: Policy = PUBLIC
    silence_seconds: float = 300
    """How long the provider may send nothing before its reply counts as stalled."""
    subscription: TokenSource | None = None
    """A ChatGPT sign-in, which takes the place of the key."""

    @classmethod
    def for_provider(
        cls, provider_type: str, *, base_url: str | None = None, api_key: str | None = None, policy: Policy
    ) -> "Endpoint":
        """From settings as they were saved. A vendor's key only ever goes to that vendor's own address."""
        if not (kind := PROVIDER_TYPES.get(provider_type)):
            raise ModelFailure(f"Unknown provider type. Choose one of: {', '.join(PROVIDER_TYPES)}.")
        try:
            key = clean_api_key(api_key or "")
            url = (kind.self_hosted and clean_base_url(base_url or "", kind.id)) or kind.base_url
        except Malformed as error:
            raise ModelFailure(str(error)) from None
        if not url:
            raise ModelFailure("This provider has no base URL. Add one in its settings.")
        if kind.self_hosted:
            return cls(kind.id, url, key, policy, _SELF_HOSTED_SILENCE_SECONDS)
        if not key:
            raise ModelFailure(f"{kind.label} needs an API key. Add one in the provider's settings.")
        return cls(kind.id, url, key, policy)

    @property
    def kind(self) -> ProviderType:
        return PROVIDER_TYPES[self.type]

    @property
    def label(self) -> str:
        """What messages call the provider."""
        if self.subscription:
            return "ChatGPT"
        return urlsplit(self.base_url).netloc if self.type == "custom" else self.kind.label

    @property
    def headers(self) -> dict[str, str]:
        if self.kind.api == "anthropic":
            return {"x-api-key": self.api_key, "anthropic-version": "2023-06-01"}
        if self.kind.api == "google":
            return {"x-goog-api-key": self.api_key}
        return {"authorization": f"Bearer {self.api_key}"} if self.api_key else {}
