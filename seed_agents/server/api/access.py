"""Who may do what. Everything that can be shared belongs to an agent, and takes its access from it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum

from sqlalchemy import Row

from seed_agents.protocol.errors import Refusal
from seed_agents.server.store import agents, collaborators, runs, sessions, triggers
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
    private: bool = False
    """It is part of a chat, so the only visitor who sees it is the one in its `visitor` column."""


AGENT = Kind("Agent", agents.find)
SESSION = Kind("Session", sessions.find, private=True)
RUN = Kind("Run", runs.find, private=True)
TRIGGER = Kind("Trigger", triggers.find)
KIND_OF_FIELD = {
    "agent_id": AGENT,
    "session_id": SESSION,
    "parent_session_id": SESSION,
    "forked_from_id": SESSION,
    "run_id": RUN,
    "root_run_id": RUN,
    "trigger_id": TRIGGER,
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


@dataclass(frozen=True)
class Standing:
    role: str
    visitor: str | None = None
    """The account itself if only a public switch lets it in. It then sees no chats but its own."""


def standing_on(tx: Transaction, account: str, resource: Row) -> Standing | None:
    """The account's standing on an agent, or on the agent that something belongs to. None if it has none."""
    if resource.account == account:
        return Standing("owner")
    agent = agent_of(tx, resource)
    if (invited := collaborators.find(tx, agent.id, account)) and invited.status == collaborators.ACCEPTED:
        return Standing(invited.role)
    if agent.public_read:
        return Standing("chatter" if agent.public_chat else "reader", visitor=account)
    return None


def agent_of(tx: Transaction, resource: Row) -> Row:
    return agents.of(tx, resource) if "agent_id" in resource._fields else resource


def authorize(tx: Transaction, account: str, level: Level, kind: Kind, resource_id: str) -> Row:
    resource = kind.find(tx, resource_id)
    standing = resource and standing_on(tx, account, resource)
    if not resource or not standing or (kind.private and standing.visitor not in (None, resource.visitor)):
        raise Refusal(f"{kind.noun} not found.", 404)
    if standing.role not in level.value:
        who = "visitor" if standing.visitor else standing.role
        raise Refusal(f"A {who} of this agent may not do that.", 403)
    return resource
