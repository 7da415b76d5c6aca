"""Saving a provider, and finding one that is already running on this machine."""

from contextlib import suppress
from urllib.parse import urlsplit

import httpx2

from seed_agents import net
from seed_agents.client import AgentsClient, Refusal
from seed_agents.protocol.actions import DeleteModelProvider, ListProviderModels, SetModelProvider, SetSecret
from seed_agents.protocol.pasted import clean_api_key, clean_base_url
from seed_agents.protocol.providers import ProviderType, api_key_secret_name
from seed_agents.protocol.records import ProviderConfig, ProviderInfo
from seed_agents.settings import WebSettings
from seed_agents.state.connections import Server


class CheckFailed(Refusal):
    pass


async def save_provider(
    client: AgentsClient,
    kind: ProviderType,
    name: str,
    *,
    api_key: str = "",
    base_url: str = "",
    replaces: ProviderInfo | None = None,
    keep_key: bool = True,
    check: bool = True,
) -> None:
    """The check lists the provider's models. A new provider that fails it is removed again."""
    key, secret = clean_api_key(api_key), api_key_secret_name(name)
    has_key = bool(key or (keep_key and replaces and replaces.has_secrets))
    if not has_key and not kind.self_hosted:
        raise Refusal(f"{kind.label} needs an API key.")
    config = ProviderConfig(
        type=kind.id,
        base_url=clean_base_url(base_url, kind.id) if kind.self_hosted else None,
        secret_refs={"apiKey": secret} if has_key else None,
    )
    if has_key and replaces and kind.self_hosted and _origin(replaces.base_url) != _origin(config.base_url):
        if not key:
            raise Refusal(
                "The saved key may be for another address. Enter the key for this one, or stop using it."
            )
        # Or a chat under way could send the new key to the old address.
        await client.send(
            SetModelProvider(name=name, provider=config.model_copy(update={"secret_refs": None}))
        )
    if key:
        await client.send(SetSecret(name=secret, value=key.encode(), metadata={"provider": kind.id}))
    await client.send(SetModelProvider(name=name, provider=config))
    if not check:
        return
    try:
        await client.send(ListProviderModels(provider=name))
    except Refusal as refusal:
        if replaces:
            raise Refusal(f"Saved, but it does not work yet. {refusal}") from None
        await client.send(DeleteModelProvider(name=name))
        raise CheckFailed(refusal.message) from None


def _origin(url: str | None) -> tuple[str, ...]:
    return urlsplit(url or "")[:2]


def ollama_base_url() -> str:
    return clean_base_url(WebSettings().ollama_url, "ollama")


async def ollama_models(server: Server) -> list[str]:
    """Empty unless Ollama runs beside the embedded server, on a machine that is the visitor's own."""
    if server.is_embedded and WebSettings().on_loopback:
        async with net.http_client(net.ANYWHERE, timeout=1) as http:
            with suppress(httpx2.HTTPError, ValueError, LookupError, TypeError):
                listing = (await http.get(f"{ollama_base_url()}/models")).json()
                return [str(model["id"]) for model in listing["data"]]
    return []
