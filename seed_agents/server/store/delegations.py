"""Which keys have shown a capability from which accounts, and which have been revoked."""

from sqlalchemy import Row, func, insert, select, update

from seed_agents.protocol.capability import Delegation
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.health import SIGNER_REVOKED
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.tables import delegations

MAX_PER_ACCOUNT = 10_000


def is_known(tx: Transaction, delegation: Delegation) -> bool:
    """Refuses a key that has been revoked."""
    row = find(tx, delegation)
    if row and row.revoked_at:
        raise Refusal("This sign-in has been revoked. Sign in again.", 401, SIGNER_REVOKED)
    return row is not None


def remember(tx: Transaction, delegation: Delegation) -> None:
    if not is_known(tx, delegation):
        tx.execute(insert(delegations), **_key(delegation), created_at=tx.now)


def revoke(tx: Transaction, delegation: Delegation) -> None:
    """A capability never expires, so the row stays for good."""
    if find(tx, delegation) is None:
        # Only for a key that we have not met, or a thief could fill the list to protect their own.
        count = select(func.count()).where(delegations.c.account == delegation.account_id)
        if tx.one(count)[0] >= MAX_PER_ACCOUNT:
            raise Refusal(f"This account has {MAX_PER_ACCOUNT:,} keys on record, and that is not one.", 507)
        remember(tx, delegation)
    tx.execute(update(delegations).filter_by(**_key(delegation)).values(revoked_at=tx.now))
    tx.tell(SIGNER_REVOKED, delegation.account_id, delegation.delegate_id)


def find(tx: Transaction, delegation: Delegation) -> Row | None:
    return tx.first(select(delegations).filter_by(**_key(delegation)))


def _key(delegation: Delegation) -> dict[str, str]:
    return {"account": delegation.account_id, "signer": delegation.delegate_id}
