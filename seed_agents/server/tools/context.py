"""What every tool is given, what it is made of, and how one fails."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Collection
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from sqlalchemy import Row

from seed_agents.protocol import cbor
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.tools import Tool, grants_of
from seed_agents.protocol.tools.grants import WITH_SEARCH
from seed_agents.server.live.hub import hint
from seed_agents.server.store import agents
from seed_agents.server.triggers.strangers import is_stranger

if TYPE_CHECKING:
    from seed_agents.server.server import Server
    from seed_agents.server.tools.memory import Memory


OPEN_TO_VISITORS = frozenset({"search", "web_search", "query", "attributes"})
"""The only callables, and grants, in a visitor's chat: those that just look up what is public."""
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

    @property
    def grants(self) -> frozenset[str]:
        given = self.agent_grants & grants_of(self.only)
        if self.for_a_stranger:
            return given & (OPEN_TO_VISITORS | {"publish"})
        return given & OPEN_TO_VISITORS if self.visitor else given

    @property
    def memory(self) -> Memory:
        return self.server.memory_of(self.agent.id)

    def memory_changed(self) -> None:
        self.server.hub.publish(hint(self.agent.account, "agent-memory-changed", self.agent.id))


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


async def context_for(
    server: Server, run: Row, show_output: Callable[[str], object] = _unwatched
) -> ToolContext:
    """Reads the agent afresh, so that a grant taken away holds from the next call."""
    if (agent := await server.db.read(agents.find, run.agent_id)) is None:
        raise ToolError("This agent has been deleted.", 404)
    return ToolContext(
        server, agent, session_id=run.home_session_id, run=run, only=run.tools, show_output=show_output
    )
