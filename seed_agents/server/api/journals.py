"""Reading a script's journal, by request or on a socket."""

from collections.abc import AsyncIterator, Sequence

from sqlalchemy import Row

from seed_agents.protocol import actions as a
from seed_agents.protocol.cbor import Encoded
from seed_agents.protocol.model import JsonMap
from seed_agents.server.api.call import Call
from seed_agents.server.store import journal
from seed_agents.server.store.database import Database, Transaction

REPLAY_PAGE = 200


def get(tx: Transaction, _call: Call, action: a.GetRunJournal) -> JsonMap:
    rows = journal.between(tx, action.run_id, action.after_seq or 0)
    entries = [journal.record(row.run_id, row.seq, row.created_at, Encoded(row.entry)) for row in rows]
    return {"runId": action.run_id, "entries": entries}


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
