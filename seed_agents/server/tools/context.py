"""What every tool is given, what it is made of, and how one fails."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Collection
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from sqlalchemy import Row

from seed_agents.protocol import cbor
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.tools import Tool, grants_of
from seed_agents.protocol.tools.grants import WITH_SEARCH
from seed_agents.protocol.visitors import VisitorPolicy
from seed_agents.server.live.hub import hint
from seed_agents.server.safety import visitors
from seed_agents.server.store import agents, sessions
from seed_agents.server.store.database import Transaction
from seed_agents.server.teams.roles import is_read_only
from seed_agents.server.tools.asking import LARGEST_SHOWN, MustAsk, names_asked_for
from seed_agents.server.triggers.strangers import is_stranger

if TYPE_CHECKING:
    from seed_agents.server.server import Server
    from seed_agents.server.tools.memory import Memory


OPEN_TO_VISITORS = frozenset({"search", "web_search", "query", "attributes"})
"""The callables, and grants, in every visitor's chat: those that just look up what is public."""
NOT_FOR_VISITORS = "is not available in a chat with a public visitor."


class ToolError(Refusal):
    """Becomes the call's result, so it should say what to do differently. An action answers with it too."""


def _unwatched(_tail: str) -> None:
    pass


@dataclass(frozen=True)
class ToolContext:
    server: Server
    agent: Row
    _: KW_ONLY
    session_id: str | None = None
    """For a script, the chat that started it."""
    run: Row | None = None
    actor: Literal["agent", "user"] = "agent"
    only: Collection[str] | None = None
    """The grants and callables that a parent has narrowed this run to."""
    asks_for: frozenset[str] = frozenset()
    """What must be approved first. Empty for a person's own call, and for one that has been approved."""
    read_only: bool = False
    """It is playing a role that changes nothing."""
    show_output: Callable[[str], object] = _unwatched
    """Shows the latest of what a running tool has printed. Call it on the event loop."""

    @cached_property
    def definition(self) -> JsonMap:
        return cbor.decode(self.agent.definition)

    @property
    def agent_grants(self) -> frozenset[str]:
        given = grants_of(self.definition.get("tools"))
        return given.union(WITH_SEARCH) if "search" in given else given

    @property
    def visitor(self) -> str | None:
        """The member of the public whose chat this turn is in, whoever sent its last message."""
        return self.run.visitor if self.run else None

    @property
    def for_a_stranger(self) -> bool:
        """The visitor is someone on the Seed network who set a trigger off, and can be replied to."""
        return is_stranger(self.visitor)

    @cached_property
    def allowed(self) -> VisitorPolicy:
        """What the owner lets this chat's visitor have done. Nothing, for one who was not asked in."""
        return visitors.policy_of(self.agent) if visitors.is_public(self.visitor) else VisitorPolicy()

    @property
    def only_chats_of(self) -> str | None:
        """The visitor, unless the agent may read them other people's chats."""
        return None if self.visitor and self.allowed.read_threads else self.visitor

    @property
    def grants(self) -> frozenset[str]:
        given = self.agent_grants & grants_of(self.only)
        if not self.visitor:
            return given
        more = {"publish": self.for_a_stranger or self.allowed.publish, "execute": self.allowed.run_code}
        return given & OPEN_TO_VISITORS.union(grant for grant, on in more.items() if on)

    @property
    def memory(self) -> Memory:
        return self.server.memory_of(self.agent.id)

    def ask_if_needed(self, tool: str, arguments: Any, *also_known_as: str) -> None:
        """Raises `MustAsk`. It comes after a call's checks, so that nobody is asked about one that fails."""
        if self.asks_for.isdisjoint((tool, *also_known_as)):
            return
        if len(cbor.encode(arguments)) > LARGEST_SHOWN:
            raise ToolError(f"{tool} needs approval, so its input can be {LARGEST_SHOWN >> 10} KiB at most.")
        raise MustAsk(tool, arguments)

    def approved(self) -> ToolContext:
        return replace(self, asks_for=frozenset())

    def memory_changed(self, path: str | None = None) -> None:
        where = {"path": path} if path else {}
        self.server.hub.publish(hint(self.agent.account, "agent-memory-changed", self.agent.id, **where))


Handler = Callable[[ToolContext, JsonMap], Awaitable[JsonMap]]
Effect = Literal["none", "repeatable", "once"]
"""What a call changes: nothing; something that a second run leaves the same; or something it may not."""


@dataclass(frozen=True)
class Binding:
    """A tool and what it does."""

    tool: Tool
    run: Handler
    _: KW_ONLY
    effect: Effect = "once"
    unavailable: str | None = None
    """Why this server cannot run it, as a sentence."""
    check: Callable[[JsonMap], Awaitable[list[str]]] | None = None
    """Finds the problems with an input. Needed for a schema that is not ours, which may take for ever."""
    also_known_as: tuple[str, ...] = ()
    """The other names under which it can be set to ask first."""


async def context_for(
    server: Server, run: Row, show_output: Callable[[str], object] = _unwatched
) -> ToolContext:
    """Reads the agent afresh, so that a grant taken away holds from the next call."""
    agent, asks_for, read_only = await server.db.glance(_agent_and_rules, run)
    return ToolContext(
        server,
        agent,
        session_id=run.home_session_id,
        run=run,
        only=run.tools,
        asks_for=asks_for,
        read_only=read_only,
        show_output=show_output,
    )


def _agent_and_rules(tx: Transaction, run: Row) -> tuple[Row, frozenset[str], bool]:
    if (agent := agents.find(tx, run.agent_id)) is None:
        raise ToolError("This agent has been deleted.", 404)
    narrowed = sessions.find(tx, run.session_id) if run.tools is not None and run.session_id else None
    return agent, names_asked_for(tx, agent, run), is_read_only(narrowed)
