"""Each run's model requests, tool calls and waits. One is stored when it ends."""

from collections.abc import Sequence

from sqlalchemy import Row, bindparam, func, insert, select

from seed_agents.protocol import cbor
from seed_agents.protocol.spans import Span, tool_span
from seed_agents.server.store.cost_tables import spans
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.runs import with_descendants
from seed_agents.server.store.tables import DELETED_AGENTS

_OF_RUN = spans.c.run_id == bindparam("of_run")
_NEXT_SEQ = select(func.coalesce(func.max(spans.c.seq), 0) + 1).where(_OF_RUN).scalar_subquery()
_INSERT = insert(spans).values(run_id=bindparam("of_run"), seq=_NEXT_SEQ).inline()
_LAST_END = select(spans.c.finished_at).where(_OF_RUN).order_by(spans.c.seq.desc()).limit(1)
_AFTER = (
    select(spans.c.record)
    .where(_OF_RUN, spans.c.seq > bindparam("after"))
    .order_by(spans.c.seq)
    .limit(bindparam("limit"))
)
_OUTLINE = ("agent_id", "kind", "status", "wait", "open_calls", "created_at", "started_at")


def add(tx: Transaction, run_id: str, span: Span) -> None:
    tx.execute(_INSERT, of_run=run_id, finished_at=span.finished_at, record=cbor.encode(span.to_wire()))


def after(tx: Transaction, run_id: str, seq: int, limit: int) -> list[bytes]:
    """Sequence numbers start at 1 and have no gaps."""
    return [record for (record,) in tx.all(_AFTER, of_run=run_id, after=seq, limit=limit)]


def outlines(tx: Transaction, run_id: str) -> Sequence[Row]:
    """Of the run and all below it: what `under_way` reads, and `span_count`."""
    found = with_descendants(run_id, *_OUTLINE)
    count = select(func.max(spans.c.seq)).where(spans.c.run_id == found.c.id).scalar_subquery()
    kept = select(found, func.coalesce(count, 0).label("span_count"))
    kept = kept.where(found.c.agent_id.not_in(DELETED_AGENTS))
    return tx.all(kept.order_by(found.c.created_at, found.c.id))


def under_way(tx: Transaction, run: Row) -> Span | None:
    """What the run has been doing since its last span, which its row tells with no write of its own."""
    if run.kind == "workflow" or run.status not in ("running", "waiting"):
        return None
    [since] = tx.first(_LAST_END, of_run=run.id) or [run.started_at or run.created_at]
    if run.wait:
        return Span(kind="wait", name=run.wait["reason"], status="running", started_at=since)
    if call := next((each for each in run.open_calls if "input" in each), None):
        return tool_span(call["name"], call["input"], status="running", started_at=since)
    return Span(kind="model", status="running", started_at=since)


def end_under_way(tx: Transaction, run: Row, kind: str, status: str) -> None:
    """`run` is the row from before the change that ends it."""
    if (span := under_way(tx, run)) and span.kind == kind:
        add(tx, run.id, span.model_copy(update={"status": status, "finished_at": tx.now}))
