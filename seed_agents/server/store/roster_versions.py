"""A token for each account, which changes whenever one of its agents does.

It is random, so what is remembered under it holds in every worker, and after a write that was rolled back.
"""

from uuid import uuid4

from sqlalchemy import bindparam, insert, select, update

from seed_agents.server.store.database import Transaction
from seed_agents.server.store.team_tables import roster_versions

_FIND = select(roster_versions.c.token).filter_by(account=bindparam("account"))


def of(tx: Transaction, account: str) -> str:
    """Empty if it has never had an agent."""
    return row.token if (row := tx.first(_FIND, account=account)) else ""


def renew(tx: Transaction, account: str) -> None:
    if of(tx, account):
        tx.execute(update(roster_versions).filter_by(account=account), token=uuid4().hex)
    else:
        tx.execute(insert(roster_versions), account=account, token=uuid4().hex)
