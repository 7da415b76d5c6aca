"""Each script's append-only record of its calls and their outcomes."""

from collections.abc import Collection, Sequence

from sqlalchemy import Row, bindparam, func, insert, select

from seed_agents.protocol import cbor
from seed_agents.protocol.model import JsonMap
from seed_agents.server.live.hub import Notice
from seed_agents.server.store.abridging import TRUNCATE_FROM_BYTES, abridge
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import MAX_SEQ, clamp
from seed_agents.server.store.tables import RUN_IS_KEPT, journal, runs

_OF_RUN = journal.c.run_id == bindparam("run_id")
_EXTENT = select(journal.c.seq, journal.c.total_bytes).where(_OF_RUN).order_by(journal.c.seq.desc()).limit(1)
_BETWEEN = (
    select(journal)
    .where(_OF_RUN, journal.c.seq > bindparam("after"), journal.c.seq <= bindparam("last"))
    .order_by(journal.c.seq)
)
_INSERT = insert(journal)


def append(tx: Transaction, run: Row, entries: Sequence[JsonMap]) -> tuple[int, int]:
    """Returns how many entries and bytes the journal now holds."""
    seq, total_bytes = tx.first(_EXTENT, run_id=run.id) or (0, 0)
    rows = []
    for entry in entries:
        encoded = cbor.encode(entry)
        seq, total_bytes = seq + 1, total_bytes + len(encoded)
        row = {"run_id": run.id, "seq": seq, "created_at": tx.now, "total_bytes": total_bytes}
        rows.append(row | {"kind": entry["kind"], "entry": encoded})
        tx.publish(_notice(run.root_run_id, record(run.id, seq, tx.now, entry), len(encoded)))
    tx.connection.execute(_INSERT, rows)
    return seq, total_bytes


def between(tx: Transaction, run_id: str, after: int, last: int = MAX_SEQ) -> Sequence[Row]:
    """Rows with `entry` still encoded, oldest first. Sequence numbers start at 1 and have no gaps."""
    return tx.all(_BETWEEN, run_id=run_id, after=clamp(after), last=last)


def of_kinds(tx: Transaction, run_id: str, kinds: Collection[str]) -> Sequence[Row]:
    return tx.all(_BETWEEN.where(journal.c.kind.in_(kinds)), run_id=run_id, after=0, last=MAX_SEQ)


def lengths_in_tree(tx: Transaction, root_run_id: str) -> Sequence[Row]:
    """The id and last sequence number of each run that has a journal."""
    last = func.max(journal.c.seq)
    in_tree = select(runs.c.id, last).join(journal).where(runs.c.root_run_id == root_run_id, RUN_IS_KEPT)
    return tx.all(in_tree.group_by(runs.c.id).order_by(runs.c.created_at))


def record(run_id: str, seq: int, created_at: int, entry: object) -> JsonMap:
    return {"runId": run_id, "seq": seq, "createdAt": created_at, "entry": entry}


def notice_of(root_run_id: str, row: Row) -> Notice:
    stored = record(row.run_id, row.seq, row.created_at, cbor.decode(row.entry))
    return _notice(root_run_id, stored, len(row.entry))


def _notice(root_run_id: str, stored: JsonMap, size: int) -> Notice:
    key = f"runs/{root_run_id}"
    frame = {"_": "append", "key": key, **stored}
    abridged = abridge(frame) if size >= TRUNCATE_FROM_BYTES else None
    return Notice((key,), abridged or frame, abridged and frame)
