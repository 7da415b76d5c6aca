"""Which keys have shown a capability from which accounts."""

from sqlalchemy import insert, select

from seed_agents.protocol.capability import Delegation
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.tables import delegations


def is_known(tx: Transaction, delegation: Delegation) -> bool:
    return tx.first(select(delegations).filter_by(**_key(delegation))) is not None


def remember(tx: Transaction, delegation: Delegation) -> None:
    if not is_known(tx, delegation):
        tx.execute(insert(delegations), **_key(delegation), created_at=tx.now)


def _key(delegation: Delegation) -> dict[str, str]:
    return {"account": delegation.account_id, "signer": delegation.delegate_id}
