"""From an account's provider records to something that a model request can be sent to."""

from sqlalchemy import Row

from seed_agents import net
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.providers import accepts_level, reasoning_levels
from seed_agents.server.chatgpt.grants import Grants
from seed_agents.server.chatgpt.keeper import Keeper, Subscription
from seed_agents.server.models import Endpoint, ModelFailure
from seed_agents.server.settings import ServerSettings
from seed_agents.server.store.database import Database, Transaction
from seed_agents.server.store.named import providers, secrets
from seed_agents.server.store.vault import Vault


def require_provider(tx: Transaction, account: str, name: str, status: int = 400) -> Row:
    if provider := providers.find(tx, account, name):
        return provider
    raise Refusal(f"There is no model provider named “{name}”. Add it, or choose another.", status)


def check_choice(tx: Transaction, owner: str, choice: JsonMap) -> None:
    kind, level = require_provider(tx, owner, choice["provider"]).type, choice.get("reasoningLevel")
    if level is not None and not accepts_level(kind, choice["model"], level):
        levels = reasoning_levels(kind, choice["model"])
        offered = f"these reasoning levels: {', '.join(levels)}" if levels else "no reasoning level"
        raise Refusal(f"{choice['model']} takes {offered}.")


class Endpoints:
    """Its methods raise a `Refusal` that says what to correct."""

    def __init__(self, settings: ServerSettings, vault: Vault, db: Database) -> None:
        allowed = frozenset(filter(None, settings.allowed_hosts.split(",")))
        self.policy = net.ANYWHERE if settings.on_loopback else net.Policy(allowed)
        self.grants = Grants(settings.chatgpt_auth_url, self.policy)
        self.keeper = Keeper(db, vault, self.grants, settings.server_dir / "locks")
        self._vault = vault
        self._chatgpt_url = settings.chatgpt_api_url

    def build(self, provider_type: str, base_url: str | None, api_key: str | None = None) -> Endpoint:
        try:
            return Endpoint.for_provider(
                provider_type, base_url=base_url, api_key=api_key, policy=self.policy
            )
        except ModelFailure as failure:
            raise Refusal(str(failure)) from None

    def of(self, tx: Transaction, provider: Row) -> Endpoint:
        if subscription := self.subscription_of(provider):
            return Endpoint(provider.type, self._chatgpt_url, policy=self.policy, subscription=subscription)
        return self.build(provider.type, provider.config.get("baseUrl"), self._api_key(tx, provider))

    def subscription_of(self, provider: Row) -> Subscription | None:
        if provider.config.get("authMode") != "subscription":
            return None
        return Subscription(self.keeper, provider.account, provider.config["secretRefs"]["oauth"])

    def _api_key(self, tx: Transaction, provider: Row) -> str | None:
        name = provider.config.get("secretRefs", {}).get("apiKey")
        if name is None:
            return None
        secret = secrets.find(tx, provider.account, name)
        key = self._vault.open(provider.account, name, secret.sealed) if secret else None
        if key is None:
            raise Refusal(f"The API key of “{provider.name}” is missing or unreadable. Enter it again.")
        return key.decode(errors="replace")
