"""Actions on what an account keeps: signers, secrets and model providers."""

from sqlalchemy import Row

from seed_agents.protocol import actions as a
from seed_agents.protocol import cbor
from seed_agents.protocol.capability import Delegation, read_capability
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.ids import clean_account_id
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.providers import PROVIDER_TYPES
from seed_agents.protocol.records import ProviderInfo, SecretInfo
from seed_agents.server.api.call import Call
from seed_agents.server.endpoints import require_provider
from seed_agents.server.live.hub import hint
from seed_agents.server.models import Endpoint, ModelFailure, list_models
from seed_agents.server.store import delegations, tables
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.named import providers, secrets
from seed_agents.server.store.rows import present, wire_form
from seed_agents.server.text import check_size

_secret_columns = wire_form(tables.secrets, SecretInfo)
_provider_columns = wire_form(tables.providers, ProviderInfo)


def register_signer(tx: Transaction, call: Call, action: a.RegisterSigner) -> JsonMap:
    delegation = read_capability(action.capability)
    if delegation.delegate_id != call.envelope.signer_id:
        raise Refusal("The capability was issued to a different key.")
    call.server.rates.take_key_record(tx, delegation)
    delegations.remember(tx, delegation)
    return {"accountId": delegation.account_id, "signerId": delegation.delegate_id}


def revoke_signer(tx: Transaction, call: Call, action: a.RevokeSigner) -> JsonMap:
    if (signer := clean_account_id(action.signer_id)) == call.account:
        raise Refusal("An account's own key cannot be revoked.")
    delegation = Delegation(call.account, signer)
    call.server.rates.take_key_record(tx, delegation)
    if signer == call.envelope.signer_id:
        delegations.remember(tx, delegation)
    delegations.revoke(tx, delegation)
    return {"accountId": call.account, "signerId": signer}


def set_secret(tx: Transaction, call: Call, action: a.SetSecret) -> JsonMap:
    check_size("The secret", action.value, 64)
    check_size("The secret's metadata", cbor.encode(action.metadata), 16)
    sealed = call.server.vault.seal(call.account, action.name, action.value)
    secret = secrets.put(tx, call.account, action.name, sealed=sealed, details=action.metadata)
    return {"secret": _secret_columns(secret) | present(hasValue=True, metadata=secret.details)}


def set_provider(tx: Transaction, call: Call, action: a.SetModelProvider) -> JsonMap:
    config = action.provider
    if (kind := PROVIDER_TYPES.get(config.type.strip().lower())) is None:
        raise Refusal(f"The provider's type must be one of {', '.join(PROVIDER_TYPES)}.")
    if config.auth_mode not in (None, "api-key", "subscription"):
        raise Refusal("The provider's authMode must be api-key or subscription.")
    if config.auth_mode == "subscription" and not (
        kind.has_sign_in and "oauth" in (config.secret_refs or {})
    ):
        raise Refusal("A subscription needs the type openai, and a sign-in's secret in secretRefs.oauth.")
    if kind.self_hosted:
        call.server.endpoints.build(kind.id, config.base_url)
    config.secret_refs = {use: name.strip() for use, name in (config.secret_refs or {}).items()}
    check_size("The provider's configuration", cbor.encode(config.to_wire()), 16)
    provider = providers.put(tx, call.account, action.name, type=kind.id, config=config.to_wire())
    tx.publish(hint(call.account, "model-provider-changed"))
    tx.after_commit(call.server.warm_up, kind.id)
    return {"provider": _provider_info(tx, call, provider)}


def list_providers(tx: Transaction, call: Call, _action: a.ListModelProviders) -> JsonMap:
    return {"providers": [_provider_info(tx, call, provider) for provider in providers.all(tx, call.owner)]}


def delete_provider(tx: Transaction, call: Call, action: a.DeleteModelProvider) -> JsonMap:
    provider = require_provider(tx, call.account, action.name, 404)
    providers.remove(tx, call.account, provider.name)
    still_used = {name for other in providers.all(tx, call.account) for name in _secret_names(other)}
    for name in _secret_names(provider) - still_used:
        secrets.remove(tx, call.account, name)
    tx.publish(hint(call.account, "model-provider-changed"))
    return {"name": provider.name}


def find_endpoint(tx: Transaction, call: Call, action: a.ListProviderModels) -> Endpoint:
    return call.server.endpoints.of(tx, require_provider(tx, call.owner, action.provider, 404))


async def fetch_models(_call: Call, endpoint: Endpoint) -> JsonMap:
    try:
        return {"models": [model.to_wire() for model in await list_models(endpoint)]}
    except ModelFailure as failure:
        raise Refusal(str(failure), 502) from None


def _secret_names(provider: Row) -> set[str]:
    return set(provider.config["secretRefs"].values())


def _provider_info(tx: Transaction, call: Call, provider: Row) -> JsonMap:
    extra = present(hasSecrets=bool(_secret_names(provider)), authMode=provider.config.get("authMode"))
    endpoints = call.server.endpoints
    if subscription := endpoints.subscription_of(provider):
        extra["authStatus"] = "ok" if endpoints.keeper.is_signed_in(tx, subscription) else "needs-login"
    if provider.account == call.account and PROVIDER_TYPES[provider.type].self_hosted:
        extra["baseUrl"] = endpoints.build(provider.type, provider.config.get("baseUrl")).base_url
    return _provider_columns(provider) | extra
