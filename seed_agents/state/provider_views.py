"""What the providers dialog shows of providers and their server."""

from seed_agents.protocol.providers import PROVIDER_TYPES
from seed_agents.protocol.records import ProviderInfo
from seed_agents.state.connections import Server
from seed_agents_ui.providers.views import ProviderKind, ProviderServer, ProviderView

KINDS = {
    kind.id: ProviderKind(kind.id, kind.label, kind.key_page, kind.self_hosted, kind.has_sign_in)
    for kind in PROVIDER_TYPES.values()
}


def provider_view(provider: ProviderInfo) -> ProviderView:
    signs_in, expired = provider.auth_mode == "subscription", provider.auth_status == "needs-login"
    if signs_in:
        detail = "Sign-in expired" if expired else "OpenAI · signed in with ChatGPT"
    else:
        label = KINDS[provider.type].label if provider.type in KINDS else provider.type
        detail = f"{label} · {'key saved' if provider.has_secrets else 'no key'}"
    return ProviderView(
        provider.name, provider.type, detail, provider.has_secrets, provider.base_url or "", signs_in, expired
    )


def server_view(server: Server, *, is_alone: bool) -> ProviderServer:
    refusal = (
        f"{server.address.name} uses plain HTTP, where others could read a key, so none is sent to it. "
        "Use its https address, or a provider that needs no key."
    )
    return ProviderServer(
        "" if is_alone else server.label, "" if server.address.can_carry_secrets else refusal
    )


def name_some(models: list[str]) -> str:
    return ", ".join(models[:3]) + (f" and {len(models) - 3} more" if len(models) > 3 else "")
