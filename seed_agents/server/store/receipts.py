"""Idempotency keys and used envelopes. Each is written in the transaction of the effect that it records."""

from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import bindparam, insert, select

from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.health import ALREADY_SENT
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.safety_tables import used_envelopes
from seed_agents.server.store.tables import receipts

_FIND = select(receipts).filter_by(
    account=bindparam("account"), action=bindparam("action"), key=bindparam("key")
)
_INSERT = insert(receipts)
_FIND_ENVELOPE = select(used_envelopes.c.id).filter_by(id=bindparam("id"))
_INSERT_ENVELOPE = insert(used_envelopes)


@dataclass(frozen=True)
class Key:
    account: str
    action: str
    key: str
    digest: bytes


def earlier_outcome(tx: Transaction, given: Key) -> Any:
    receipt = tx.first(_FIND, account=given.account, action=given.action, key=given.key)
    if receipt is None:
        return None
    if receipt.digest != given.digest:
        raise Refusal(f"The id {given.key} was already used for a different {given.action}.", 409)
    return receipt.outcome


def record(tx: Transaction, given: Key, outcome: Any) -> None:
    tx.execute(_INSERT, **asdict(given), outcome=outcome, created_at=tx.now)


def use_envelope(tx: Transaction, envelope_id: bytes) -> None:
    if tx.first(_FIND_ENVELOPE, id=envelope_id):
        raise Refusal(
            "This envelope has been acted on already. Sign a new one to repeat it.", 409, ALREADY_SENT
        )
    tx.execute(_INSERT_ENVELOPE, id=envelope_id, created_at=tx.now)
