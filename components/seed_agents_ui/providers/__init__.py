"""Choosing, adding and removing model providers."""

from seed_agents_ui.providers.dialog import providers_dialog
from seed_agents_ui.providers.picker import provider_offer, provider_picker
from seed_agents_ui.providers.views import (
    ProviderForm,
    ProviderKind,
    ProviderServer,
    ProviderSignIn,
    ProviderView,
)

__all__ = [
    "ProviderForm",
    "ProviderKind",
    "ProviderServer",
    "ProviderSignIn",
    "ProviderView",
    "provider_offer",
    "provider_picker",
    "providers_dialog",
]
