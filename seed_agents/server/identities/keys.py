"""The keys that an agent may sign with."""

from dataclasses import dataclass

from sqlalchemy import Row

from seed_agents.protocol.keys import KeyPair
from seed_agents.server.store import identities
from seed_agents.server.store.vault import Vault
from seed_agents.server.tools.context import ToolContext, ToolError

KEY_LOST = "The server can no longer decrypt this account's key. Restore the server's secret.key."


@dataclass(frozen=True)
class Author:
    name: str
    """The identity's name in the agent's definition."""
    label: str | None
    key: KeyPair


def seal(vault: Vault, owner: str, key: KeyPair) -> bytes:
    return vault.seal(owner, f"identity/{key.account_id}", key.seed)


def unseal(vault: Vault, identity: Row) -> KeyPair:
    if (seed := vault.open(identity.account, f"identity/{identity.account_id}", identity.sealed)) is None:
        raise ToolError(KEY_LOST, 500)
    return KeyPair(seed)


async def author_for(context: ToolContext, wanted: str | None = None) -> Author:
    """The agent's key with that account id, profile name or identity name. With one key, none is needed."""
    granted = await context.server.db.read(identities.of_agent, context.agent)
    if not granted:
        raise ToolError(
            "You have no account to sign with. Your owner can grant one under Author as, on your Tools tab.",
            403,
        )
    found = [each for each in granted if _answers_to(each, wanted)] if wanted else granted
    if len(found) != 1:
        choices = ", ".join(f"{each.label or 'unnamed'} ({each.account_id})" for each in granted)
        problem = "Say by its id which account signs" if found else "You cannot sign as that account"
        raise ToolError(f"{problem}. Yours are: {choices}.", 400 if found else 403)
    return Author(found[0].name, found[0].label, unseal(context.server.vault, found[0]))


def _answers_to(identity: Row, wanted: str) -> bool:
    wanted = wanted.strip().removeprefix("@").removeprefix("hm://")
    return (
        wanted in (identity.account_id, identity.name)
        or wanted.casefold() == (identity.label or "").casefold()
    )
