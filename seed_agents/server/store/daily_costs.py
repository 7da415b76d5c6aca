"""Each agent's spending, added up by day and model as it happens."""

from collections.abc import Sequence

from sqlalchemy import Row, bindparam, insert, select, update

from seed_agents.protocol.spans import Span
from seed_agents.protocol.times import DAY_MS
from seed_agents.server.store.cost_tables import daily_costs
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import clamp

_KEY = ("agent_id", "day", "provider", "model")
_COUNTS = ("requests", "tokens", "nano_usd", "unpriced")
_LARGEST_COUNT = 10**14
"""An endpoint can report any number, and a day's sum must fit its column."""
_ADD = (
    update(daily_costs)
    .filter_by(**{name: bindparam(f"new_{name}") for name in _KEY})
    .values({name: daily_costs.c[name] + bindparam(f"new_{name}") for name in _COUNTS})
)
_SINCE = (
    select(daily_costs)
    .where(daily_costs.c.agent_id == bindparam("agent_id"), daily_costs.c.day >= bindparam("first"))
    .order_by(daily_costs.c.day)
)


def add(tx: Transaction, agent_id: str, provider: str, request: Span) -> None:
    if request.cost is None:
        return
    tokens = request.usage.total if request.usage else 0
    counts = (1, tokens, request.cost.nano_usd, request.cost.unpriced)
    key = (agent_id, request.started_at // DAY_MS, provider, request.name.replace("\0", ""))
    row = dict(zip(_KEY + _COUNTS, (*key, *(clamp(each, _LARGEST_COUNT) for each in counts)), strict=True))
    if not tx.connection.execute(_ADD, {f"new_{name}": value for name, value in row.items()}).rowcount:
        tx.execute(insert(daily_costs), **row)


def since(tx: Transaction, agent_id: str, first: int) -> Sequence[Row]:
    return tx.all(_SINCE, agent_id=agent_id, first=first)
