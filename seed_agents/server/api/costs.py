"""An agent's spending, and the spans of a run's timeline."""

from sqlalchemy import Row

from seed_agents.protocol import actions as a
from seed_agents.protocol import cbor
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.times import DAY_MS
from seed_agents.server.api.call import Call
from seed_agents.server.store import daily_costs, spans
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import present

SPANS_PER_PAGE = 1000


def of_agent(tx: Transaction, call: Call, action: a.GetAgentCost) -> JsonMap:
    if call.visitor(tx):
        raise Refusal("Only this agent's owner and collaborators can see what it costs.", 403)
    today = tx.now // DAY_MS
    rows = daily_costs.since(tx, action.agent_id, today - action.days + 1)
    return {"today": today, "days": list(map(_daily, rows))}


def _daily(row: Row) -> JsonMap:
    plain = {name: getattr(row, name) for name in ("day", "provider", "model", "requests", "tokens")}
    return plain | {"cost": {"nanoUsd": row.nano_usd, "unpriced": row.unpriced}}


def run_spans(tx: Transaction, call: Call, action: a.GetRunSpans) -> JsonMap:
    found, room, has_more = [], SPANS_PER_PAGE, False
    for run in spans.outlines(tx, action.run_id):
        known = min(action.known.get(run.id, 0), run.span_count)
        records = spans.after(tx, run.id, known, room) if room and known < run.span_count else []
        room -= len(records)
        has_more |= known + len(records) < run.span_count
        ended, current = list(map(cbor.decode, records)), spans.under_way(tx, run)
        ongoing = current and current.to_wire()
        # Being let in to one agent does not open the chats of those that it delegates to.
        if call.account != call.owner and run.agent_id != call.resource.agent_id:
            for span in filter(None, (*ended, ongoing)):
                span.pop("detail", None)
        if ended or ongoing:
            found.append(present(runId=run.id, ended=ended, open=ongoing))
    return {"runs": found, "hasMore": has_more}
