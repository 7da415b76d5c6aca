"""Who may do what. Everything that can be shared belongs to an agent, and takes its access from it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum

from sqlalchemy import Row

from seed_agents.protocol.errors import Refusal
from seed_agents.server.store import agents, runs, sessions
from seed_agents.server.store.database import Transaction


class Level(Enum):
    """Each level is the roles that have it."""

    READ = frozenset({"owner", "writer", "reader", "chatter"})
    CHAT = frozenset({"owner", "writer", "chatter"})
    WRITE = frozenset({"owner", "writer"})
    OWN = frozenset({"owner"})


@dataclass(frozen=True)
class Kind:
    noun: str
    find: Callable[[Transaction, str], Row | None]


AGENT = Kind("Agent", agents.find)
SESSION = Kind("Session", sessions.find)
RUN = Kind("Run", runs.find)
KIND_OF_FIELD = {
    "agent_id": AGENT,
    "session_id": SESSION,
    "parent_session_id": SESSION,
    "run_id": RUN,
    "root_run_id": RUN,
}


class Access:
    """The level that an action needs on whatever its `fields` name.

    If the action leaves them all out, it concerns the caller's own account.
    """

    def __init__(self, level: Level, *fields: str) -> None:
        self.level = level
        self.fields = fields

    def check(self, tx: Transaction, account: str, action: object) -> Row | None:
        """Returns the row of the last thing named."""
        resource = None
        for field in self.fields:
            if (resource_id := getattr(action, field)) is not None:
                resource = authorize(tx, account, self.level, KIND_OF_FIELD[field], resource_id)
        return resource


OWN_ACCOUNT = Access(Level.OWN)


def role_of(account: str, resource: Row) -> str | None:
    """The account's role on an agent, or on the agent of a session or run. None means it is hidden."""
    return "owner" if resource.account == account else None


def authorize(tx: Transaction, account: str, level: Level, kind: Kind, resource_id: str) -> Row:
    resource = kind.find(tx, resource_id)
    if resource is None or (role := role_of(account, resource)) is None:
        raise Refusal(f"{kind.noun} not found.", 404)
    if role not in level.value:
        raise Refusal(f"A {role} of this agent may not do that.", 403)
    return resource
