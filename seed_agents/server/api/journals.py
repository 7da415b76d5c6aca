"""A script's journal: reading it, by request or on a socket, and adding a signal to it."""

from collections.abc import AsyncIterator, Sequence

from sqlalchemy import Row

from seed_agents.protocol import actions as a
from seed_agents.protocol import cbor
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.server.api.call import Call
from seed_agents.server.runs import budget, waits
from seed_agents.server.scripts import signals
from seed_agents.server.store import journal, runs
from seed_agents.server.store.database import Database, Transaction
from seed_agents.server.text import check_size
from seed_agents.server.tools.validation import can_be_logged

REPLAY_PAGE = 200


def get(tx: Transaction, _call: Call, action: a.GetRunJournal) -> JsonMap:
    rows = journal.between(tx, action.run_id, action.after_seq or 0)
    entries = [journal.record(row.run_id, row.seq, row.created_at, cbor.Encoded(row.entry)) for row in rows]
    return {"runId": action.run_id, "entries": entries}


def signal(tx: Transaction, call: Call, action: a.SignalRun) -> JsonMap:
    # The payload ends up a few levels down in other records, which must still be within the nesting limit.
    if not can_be_logged(action.payload):
        raise Refusal("The payload is nested too deeply.")
    check_size("The payload", cbor.encode(action.payload), 256)
    run, delivered = call.resource, False
    if run.status in runs.LIVE:
        delivered = budget.resume(tx, run)
        if not delivered and (delivered := signals.deliver(tx, run, action.signal, action.payload)):
            waits.wake(tx, run)
    return {"runId": action.run_id, "delivered": delivered}


async def replay(
    db: Database, root_run_id: str, lengths: Sequence[Row], after: int, protocol: int
) -> AsyncIterator[str]:
    """A tree's journals up to `lengths`, read a page at a time as the socket takes them."""

    def page(tx: Transaction, run_id: str, start: int, last: int) -> list[str]:
        rows = journal.between(tx, run_id, start, last)
        return [journal.notice_of(root_run_id, row).text_for(protocol) for row in rows]

    for run_id, length in lengths:
        for start in range(after, length, REPLAY_PAGE):
            for text in await db.read(page, run_id, start, min(start + REPLAY_PAGE, length)):
                yield text
