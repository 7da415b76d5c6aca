"""What an agent's public visitors may use of it, each and all together."""

from collections.abc import Callable
from dataclasses import dataclass

from sqlalchemy import Row, bindparam, delete, insert, select, update

from seed_agents.protocol.errors import Refusal, TooSoon
from seed_agents.protocol.times import DAY_MS, HOUR_MS
from seed_agents.protocol.visitors import VisitorPolicy
from seed_agents.server.channels.members import is_uninvited
from seed_agents.server.store import agents
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.safety_tables import spending

TOKENS_UP_FRONT = 1000
"""Charged before each model request, since one that is stopped, and some providers, report no usage."""
MIB = 2**20
_ALL = ""
_FIND = select(spending).filter_by(
    agent_id=bindparam("agent_id"), visitor=bindparam("visitor"), meter=bindparam("meter")
)


@dataclass(frozen=True)
class Meter:
    """A period begins with the first use after the last one ended."""

    name: str
    unit: str
    period_ms: int
    limits: Callable[[VisitorPolicy], tuple[int, int]]
    """For one visitor, and for all."""
    unit_size: int = 1
    """How many of what is counted make one `unit`."""


MESSAGES = Meter(
    "messages", "message{s} an hour", HOUR_MS, lambda of: (of.messages_per_hour, of.all_messages_per_hour)
)
CHATS = Meter("chats", "new chat{s} an hour", HOUR_MS, MESSAGES.limits)
TOKENS = Meter("tokens", "token{s} a day", DAY_MS, lambda of: (of.tokens_per_day, of.all_tokens_per_day))
ATTACHED = Meter("attached", "MiB of attachments a day", DAY_MS, lambda _: (100, 500), unit_size=MIB)


def policy_of(agent: Row) -> VisitorPolicy:
    return VisitorPolicy.from_wire(agent.visitor_policy or {})


def is_public(visitor: str | None) -> bool:
    """Strangers on the Seed network and members of a channel have rules of their own."""
    return visitor is not None and not is_uninvited(visitor)


def take(tx: Transaction, agent: Row, visitor: str, meter: Meter, amount: int = 1) -> None:
    require(tx, agent, visitor, meter, amount)
    charge(tx, agent.id, visitor, meter, amount)


def require(tx: Transaction, agent: Row, visitor: str, meter: Meter, amount: int) -> None:
    for who, most in zip((visitor, _ALL), meter.limits(policy_of(agent)), strict=True):
        whom = "each visitor" if who else "all its visitors together"
        rule = f"This agent allows {whom} {most:,} {meter.unit.format(s='' if most == 1 else 's')}"
        if amount > most * meter.unit_size:
            raise Refusal(f"{rule}, which is too little for that.", 403)
        row = tx.first(_FIND, agent_id=agent.id, visitor=who, meter=meter.name)
        if row and row.ends_at > tx.now and row.used + amount > most * meter.unit_size:
            raise TooSoon(f"{rule}, and that is used up.", (row.ends_at - tx.now + 999) // 1000)


def charge(tx: Transaction, agent_id: str, visitor: str, meter: Meter, amount: int) -> None:
    for who in (visitor, _ALL):
        key = {"agent_id": agent_id, "visitor": who, "meter": meter.name}
        running = update(spending).filter_by(**key).where(spending.c.ends_at > tx.now)
        if not tx.first(running.values(used=spending.c.used + amount).returning(spending.c.used)):
            tx.execute(delete(spending).filter_by(**key))
            tx.execute(insert(spending), **key, used=amount, ends_at=tx.now + meter.period_ms)


def begin_round(tx: Transaction, run: Row) -> None:
    if is_public(run.visitor):
        take(tx, agents.of(tx, run), run.visitor, TOKENS, TOKENS_UP_FRONT)


def end_round(tx: Transaction, run: Row, tokens: int) -> None:
    if is_public(run.visitor) and tokens > TOKENS_UP_FRONT:
        charge(tx, run.agent_id, run.visitor, TOKENS, tokens - TOKENS_UP_FRONT)
