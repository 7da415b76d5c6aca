"""A webhook's secret. Writers can look it up again, so it is sealed and not hashed."""

from secrets import token_urlsafe

from sqlalchemy import Row

from seed_agents.server.store.vault import Vault


def new(vault: Vault, account: str, trigger_id: str) -> bytes:
    return vault.seal(account, f"webhook/{trigger_id}", token_urlsafe(32).encode())


def of(vault: Vault, trigger: Row) -> str | None:
    sealed = trigger.sealed_secret
    secret = sealed and vault.open(trigger.account, f"webhook/{trigger.id}", sealed)
    return secret.decode() if secret else None
