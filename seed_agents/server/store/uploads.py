"""Chunked uploads that have begun and not yet ended."""

from uuid import uuid4

from sqlalchemy import Row, delete, func, insert, select, update

from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.server.folders import IDLE_SECONDS
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.tables import uploads

MAX_OPEN = 8
STALLED_MS = 180_000
"""Longer than a chunk may take to arrive."""


def drop_one_stalled(tx: Transaction, account: str) -> str | None:
    """If every place is taken, frees that of an upload whose sender seems to have gone."""
    held = tx.all(select(uploads).filter_by(account=account).order_by(uploads.c.updated_at))
    if len(held) < MAX_OPEN or held[0].updated_at > tx.now - STALLED_MS:
        return None
    end(tx, held[0].id)
    return held[0].id


def begin(tx: Transaction, account: str, target: JsonMap, size: int) -> str:
    tx.execute(delete(uploads).where(uploads.c.updated_at < idle_since(tx)))
    if tx.one(select(func.count()).where(uploads.c.account == account))[0] >= MAX_OPEN:
        raise Refusal(f"{MAX_OPEN} uploads are already under way. Finish or cancel one first.", 429)
    values = {"id": str(uuid4()), "account": account, "target": target, "size": size}
    tx.execute(insert(uploads), received=0, updated_at=tx.now, **values)
    return values["id"]


def require(tx: Transaction, account: str, upload_id: str) -> Row:
    query = select(uploads).filter_by(id=upload_id, account=account)
    if upload := tx.first(query.where(uploads.c.updated_at >= idle_since(tx))):
        return upload
    raise Refusal("Upload not found. One that is left idle is dropped.", 404)


def advance(tx: Transaction, upload: Row, received: int) -> None:
    unchanged = update(uploads).filter_by(id=upload.id, received=upload.received).returning(uploads.c.id)
    if tx.first(unchanged.values(received=received, updated_at=tx.now)) is None:
        raise Refusal("The upload moved on while this chunk was being stored.", 409)


def end(tx: Transaction, upload_id: str) -> None:
    tx.execute(delete(uploads).filter_by(id=upload_id))


def idle_since(tx: Transaction) -> int:
    return tx.now - IDLE_SECONDS * 1000
