"""Which version of a document a chat last saw. Its log is the record of that."""

from seed_agents.protocol import cbor
from seed_agents.protocol.ids import HmId
from seed_agents.server.store import events
from seed_agents.server.store.database import Transaction
from seed_agents.server.tools.context import ToolContext

_KINDS = ("hypermedia_document", "hypermedia_write_result")


async def last_seen(context: ToolContext, document: HmId) -> str | None:
    if context.session_id is None:
        return None
    return await context.server.db.read(_last_seen, context.session_id, document)


def _last_seen(tx: Transaction, session_id: str, document: HmId) -> str | None:
    for record in events.newest_holding(tx, session_id, str(document).encode()):
        match cbor.decode(record)["event"]:
            case {"output": {"type": kind, "id": str(seen), "version": str(version)}} if kind in _KINDS:
                if (found := HmId.find(seen)) and found.base == document:
                    return version
    return None
