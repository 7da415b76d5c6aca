"""Books each model request once: on its run's timeline, on the runs above, and on its agent's day.

Nothing is counted from the log, so copying or deleting a chat changes no total.
"""

from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from sqlalchemy import Row

from seed_agents.protocol.costs import Cost
from seed_agents.protocol.model import JsonMap
from seed_agents.server.models.bills import Bill
from seed_agents.server.runs import totals
from seed_agents.server.store import agents, daily_costs, runs, spans
from seed_agents.server.store.database import Database, Transaction


@asynccontextmanager
async def billed(db: Database, run: Row, purpose: str | None = None) -> AsyncIterator[list[Bill]]:
    """A list for `stream_reply`. What is left in it is booked, also after a failure or a Stop."""
    bills: list[Bill] = []
    try:
        yield bills
    finally:
        for bill in bills:
            bill.span.detail = purpose
        if bills:
            await db.write(charge, run, bills)


def charge(tx: Transaction, asker: Row, bills: Sequence[Bill]) -> None:
    """The run may have ended or been deleted since it asked."""
    if run := runs.find(tx, asker.id):
        runs.change_to(tx, run.id, **book(tx, run, bills))
    elif agents.find(tx, asker.agent_id):
        charge_agent(tx, asker.agent_id, bills)


def book(tx: Transaction, run: Row, bills: Sequence[Bill]) -> JsonMap:
    """Returns the run's new columns, for the caller to store."""
    usage, cost = Counter[str](), Cost()
    for _, span in bills:
        spans.add(tx, run.id, span)
        cost += span.cost or Cost()
        # A run's `usage` is that of its turn, so it leaves out a title or a definition.
        if span.usage and not span.detail:
            usage.update(span.usage.to_wire())
    charge_agent(tx, run.agent_id, bills)
    return totals.add(tx, run, usage, cost)


def charge_agent(tx: Transaction, agent_id: str, bills: Sequence[Bill]) -> None:
    for bill in bills:
        daily_costs.add(tx, agent_id, *bill)
