"""A run's tokens and cost, which every run above it counts too."""

from collections import Counter

from sqlalchemy import Row

from seed_agents.protocol.costs import Cost
from seed_agents.protocol.events import Usage
from seed_agents.protocol.model import JsonMap
from seed_agents.server.store import runs
from seed_agents.server.store.database import Transaction

_NOTHING = Usage().to_wire()


def add(tx: Transaction, run: Row, usage: JsonMap, cost: Cost) -> JsonMap:
    """Counts them in the runs above. Returns the run's own new columns, for the caller to store."""
    for above in runs.ancestors(tx, run):
        runs.change_to(tx, above.id, usage=_with_children(above, usage), cost=_with_cost(above, cost))
    return {
        "usage": _sum(run.usage or _NOTHING, usage) if usage else run.usage,
        "cost": _with_cost(run, cost),
    }


def count_child(tx: Transaction, child: Row) -> None:
    for above in runs.ancestors(tx, child):
        runs.change_to(tx, above.id, usage=_with_children(above, {"runs": 1}))


def tree_tokens(root: Row) -> int:
    usage = root.usage or _NOTHING
    return usage["total"] + usage.get("children", _NOTHING)["total"]


def _with_children(run: Row, counts: JsonMap) -> JsonMap:
    usage = run.usage or _NOTHING
    return usage | {"children": _sum(usage.get("children", _NOTHING), counts)}


def _with_cost(run: Row, more: Cost) -> JsonMap:
    return _sum(run.cost or {}, more.to_wire())


def _sum(totals: JsonMap, counts: JsonMap) -> JsonMap:
    summed = Counter(totals)
    summed.update(counts)
    return dict(summed)
