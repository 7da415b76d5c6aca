"""Erases what a deleted agent leaves, in batches so small that other writes hardly wait."""

from collections.abc import Sequence

from sqlalchemy import Column, Row, delete, select, tuple_

from seed_agents.server.store.database import Transaction
from seed_agents.server.store.search_tables import passages
from seed_agents.server.store.tables import NO_OWNER, agents, asides, events, journal, runs, sessions

BATCH_ROWS = 400
BATCH_HOLDERS = 50
"""Sessions, or runs that have none."""
_IN_SESSIONS = [table.c.session_id for table in (passages, events, asides, runs)]
"""What one session can hold thousands of. The rest goes by cascade."""


class Batch:
    def __init__(self, tx: Transaction, agent_id: str) -> None:
        self._tx, self._agent_id = tx, agent_id
        self._room = BATCH_ROWS
        self.is_full = False
        """There may be more to erase."""

    def empty_sessions(self) -> Sequence[Row]:
        """Their ids and their parents'. None if it takes more batches to empty them."""
        some = select(sessions.c.id, sessions.c.parent_session_id).filter_by(agent_id=self._agent_id)
        found = self._tx.all(some.limit(BATCH_HOLDERS))
        return found if all(self._remove_all(column, found) for column in _IN_SESSIONS) else []

    def remove_sessions(self, emptied: Sequence[Row]) -> None:
        self._remove_holders(sessions.c.id, emptied)

    def remove_runs(self) -> None:
        """Scripts and triggers' tool calls, which are left once the sessions are gone."""
        if self.is_full:
            return
        found = self._tx.all(select(runs.c.id).filter_by(agent_id=self._agent_id).limit(BATCH_HOLDERS))
        if self._remove_all(journal.c.run_id, found):
            self._remove_holders(runs.c.id, found)

    def _remove_holders(self, key: Column[str], holders: Sequence[Row]) -> None:
        self._tx.execute(delete(key.table).where(key.in_([each.id for each in holders])))
        self.is_full = len(holders) == BATCH_HOLDERS

    def _remove_all(self, holder_id: Column[str], holders: Sequence[Row]) -> bool:
        """False if the batch filled up first."""
        table = holder_id.table
        held = select(*table.primary_key).where(holder_id.in_([each.id for each in holders]))
        removal = delete(table).where(tuple_(*table.primary_key).in_(held.limit(self._room).correlate(None)))
        self._room -= self._tx.connection.execute(removal).rowcount
        self.is_full = not self._room
        return not self.is_full


def forget(tx: Transaction, agent_id: str) -> None:
    tx.execute(delete(agents).filter_by(id=agent_id, account=NO_OWNER))
