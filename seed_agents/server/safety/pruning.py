"""Forgets records that are kept only to recognise a repeat."""

import asyncio

from sqlalchemy import ColumnElement, Table, delete, func, select, tuple_

from seed_agents.protocol.actions import ASSISTANT_REQUEST_ID
from seed_agents.protocol.envelope import TIMESTAMP_WINDOW_MS
from seed_agents.protocol.signing import now_ms
from seed_agents.protocol.times import DAY_MS
from seed_agents.server.background import log_failure
from seed_agents.server.store.database import Database, Transaction
from seed_agents.server.store.runs import LIVE
from seed_agents.server.store.safety_tables import spending, used_envelopes
from seed_agents.server.store.tables import delegations, receipts, runs
from seed_agents.server.store.trigger_tables import firings

EVERY_SECONDS = 600
BATCH = 500
ENVELOPE_MS = 4 * TIMESTAMP_WINDOW_MS
"""One dated ahead is good for two windows. The rest allows for workers whose clocks differ."""
KEY_MS = 7 * DAY_MS
DELEGATION_MS = 30 * DAY_MS
FIRINGS_KEPT = 1000


class Pruner:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def keep(self) -> None:
        while True:
            try:
                await self._prune()
            except Exception as error:
                log_failure("Old records could not be removed", error)
            await asyncio.sleep(EVERY_SECONDS)

    async def _prune(self) -> None:
        # Found by a reader and removed in batches, so that other writes hardly wait.
        for table, *old in _stale(now_ms()):
            keys = select(*table.primary_key).where(*old).limit(BATCH)
            while found := await self._db.read(Transaction.all, keys):
                chosen = tuple_(*table.primary_key).in_([tuple(row) for row in found])
                await self._db.write(Transaction.execute, delete(table).where(chosen, old[0]))


def _stale(now: int) -> list[tuple[Table, *tuple[ColumnElement[bool], ...]]]:
    """Each table, with the conditions for a row to go. The first is checked again as it does."""
    newness = func.row_number().over(partition_by=firings.c.trigger_id, order_by=firings.c.created_at.desc())
    ranked = select(firings.c.id, newness.label("place")).subquery()
    return [
        (used_envelopes, used_envelopes.c.created_at < now - ENVELOPE_MS),
        # Apps ask for the Assistant whenever an account has no agents, however long ago it was deleted.
        (receipts, receipts.c.created_at < now - KEY_MS, receipts.c.key != ASSISTANT_REQUEST_ID),
        (spending, spending.c.ends_at < now),
        # A client whose key has been forgotten shows its capability again.
        (delegations, delegations.c.revoked_at.is_(None), delegations.c.created_at < now - DELEGATION_MS),
        (
            firings,
            firings.c.created_at < now - KEY_MS,
            firings.c.id.in_(select(ranked.c.id).where(ranked.c.place > FIRINGS_KEPT)),
            func.coalesce(firings.c.run_id, "").not_in(
                select(runs.c.root_run_id).where(runs.c.status.in_(LIVE))
            ),
        ),
    ]
