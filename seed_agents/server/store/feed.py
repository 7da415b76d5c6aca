"""How far the activity feed has been read, and the scripts that wait on it."""

from collections.abc import Sequence

from sqlalchemy import Row, delete, insert, select

from seed_agents.server.store import runs as run_store
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.tables import runs
from seed_agents.server.store.trigger_tables import feed_listeners, feed_positions

REMEMBERED = 500
"""Several pages' worth, since a site leaves out an event that it cannot load, and may list it later."""

_LIVE = runs.c.status.in_(run_store.LIVE)


def seen(tx: Transaction) -> list[str]:
    position = tx.first(select(feed_positions))
    return position.seen if position else []


def save_seen(tx: Transaction, event_ids: list[str]) -> None:
    tx.execute(delete(feed_positions))
    tx.execute(insert(feed_positions), id=1, seen=event_ids[-REMEMBERED:])


def listeners(tx: Transaction) -> Sequence[Row]:
    return tx.all(select(runs.c.id, runs.c.agent_id).join(feed_listeners).where(_LIVE))


def add_listener(tx: Transaction, run_id: str) -> None:
    still_live = select(runs.c.id).where(runs.c.id == feed_listeners.c.run_id, _LIVE).exists()
    tx.execute(delete(feed_listeners).where((feed_listeners.c.run_id == run_id) | ~still_live))
    tx.execute(insert(feed_listeners), run_id=run_id)
