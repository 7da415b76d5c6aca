"""What a handler knows about the request, once access has been checked."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sqlalchemy import Row

from seed_agents.protocol.envelope import Envelope
from seed_agents.protocol.errors import Refusal
from seed_agents.server.api.access import agent_of, standing_on
from seed_agents.server.safety import visitors
from seed_agents.server.store.database import Transaction

if TYPE_CHECKING:
    from seed_agents.server.server import Server

DEFAULT_PAGE = 50
LARGEST_PAGE = 200


@dataclass(slots=True)
class Call:
    server: "Server"
    envelope: Envelope
    claim_reply: Callable[[int], None]
    """Takes room for that many bytes of a file, until the reply has been sent. It may refuse."""
    named: Row | None = None
    """The agent, session or run that access was checked on."""

    @property
    def account(self) -> str:
        return self.envelope.account_id

    @property
    def owner(self) -> str:
        """Whose records the action concerns."""
        return self.named.account if self.named else self.account

    @property
    def resource(self) -> Row:
        assert self.named is not None, "This action's access names no required field."
        return self.named

    def visitor(self, tx: Transaction) -> str | None:
        """The caller, if they are a public visitor. Whatever lists chats or runs must keep to theirs."""
        standing = standing_on(tx, self.account, self.resource)
        return standing and standing.visitor

    def charge_visitor(self, tx: Transaction, meter: visitors.Meter, amount: int = 1) -> None:
        """Refuses a public visitor who is over a limit."""
        if self.visitor(tx):
            agent = agent_of(tx, self.resource)
            visitors.require(tx, agent, self.account, visitors.TOKENS, visitors.TOKENS_UP_FRONT)
            visitors.take(tx, agent, self.account, meter, amount)


def page_size(limit: int | None) -> int:
    return DEFAULT_PAGE if limit is None else min(positive(limit), LARGEST_PAGE)


def positive(limit: int) -> int:
    if limit < 1:
        raise Refusal("The limit must be at least 1.")
    return limit
