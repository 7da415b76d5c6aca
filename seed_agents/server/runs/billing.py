"""Books each model request once: on its run's timeline, on the runs above, and on its agent's day.

Nothing is counted from the log, so copying or deleting a chat changes no total.
"""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from sqlalchemy import Row

from seed_agents.protocol.costs import Cost
from seed_agents.protocol.model import JsonMap
from seed_agents.server.models.bills import Bill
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
        cost = book(tx, run, bills)
        for each in (run, *runs.ancestors(tx, run)):
            runs.change_to(tx, each.id, cost=with_cost(each, cost))
    elif agents.find(tx, asker.agent_id):
        charge_agent(tx, asker.agent_id, bills)


def book(tx: Transaction, run: Row, bills: Sequence[Bill]) -> Cost:
    """Returns their sum, for the caller to add to the run and to those above it."""
    for bill in bills:
        spans.add(tx, run.id, bill.span)
    charge_agent(tx, run.agent_id, bills)
    return sum((bill.span.cost for bill in bills if bill.span.cost), Cost())


def charge_agent(tx: Transaction, agent_id: str, bills: Sequence[Bill]) -> None:
    for bill in bills:
        daily_costs.add(tx, agent_id, *bill)


def with_cost(run: Row, more: Cost) -> JsonMap:
    return (Cost.from_wire(run.cost or {}) + more).to_wire()
