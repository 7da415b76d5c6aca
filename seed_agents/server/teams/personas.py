"""Built-in roles and an account's agents, as one list in which each has a name of its own."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Row

from seed_agents.protocol import cbor
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.teams import slug
from seed_agents.protocol.tools.grants import GRANTS, grants_of
from seed_agents.server.store.personas import HOST
from seed_agents.server.teams.roles import LOOKUPS, ROLES, Role
from seed_agents.server.text import shortened

LONGEST_DESCRIPTION = 200


@dataclass(frozen=True)
class Persona:
    id: str
    name: str
    title: str
    description: str
    tools: tuple[str, ...]
    role: Role | None = None
    agent: Row | None = None

    @property
    def handle(self) -> str | None:
        return self.agent.handle if self.agent else None

    @property
    def key(self) -> str:
        """What we write in a settings file. An agent's title would not do, as it can be edited."""
        return self.handle or self.id

    @property
    def names(self) -> tuple[str, ...]:
        """What a settings file may call it."""
        return tuple(dict.fromkeys((self.id, self.name)))

    @property
    def own_model(self) -> JsonMap | None:
        """None if it inherits."""
        chosen = self.agent and self.agent.model_choice != self.agent.stand_in_model
        return self.agent.model_choice if self.agent and chosen else None


_BUILT_IN = [
    Persona(
        name,
        name,
        name.replace("-", " ").capitalize(),
        role.description,
        LOOKUPS if role.read_only else GRANTS,
        role,
    )
    for name, role in ROLES.items()
]


def personas_of(agents: Sequence[Row]) -> list[Persona]:
    """`agents` come oldest first. Where titles clash, the later one's name ends in a part of its id."""
    found = list(_BUILT_IN)
    taken = {*ROLES, *(agent.handle for agent in agents), *(agent.id for agent in agents)}
    for agent in agents:
        if agent.handle == HOST:
            continue
        title, description, tools = _facts(agent.outline)
        plain = slug(title)
        choices = (plain, f"{plain or 'agent'}-{agent.id[:4]}")
        name = agent.handle or next((each for each in choices if each and each not in taken), agent.id)
        taken.add(name)
        found.append(
            Persona(agent.id, name, title, description or _opening(agent.prompt), tools, agent=agent)
        )
    return found


def short(text: str) -> str:
    line = " ".join(text[: LONGEST_DESCRIPTION * 4].replace("\0", " ").split())
    return shortened(line, LONGEST_DESCRIPTION)


def _facts(encoded: bytes) -> tuple[str, str, tuple[str, ...]]:
    definition = cbor.decode(encoded)
    described = definition.get("metadata", {}).get("description")
    tools = tuple(sorted(grants_of(definition.get("tools"))))
    return definition["name"], short(described) if isinstance(described, str) else "", tools


def _opening(prompt: str) -> str:
    """The first line of prose. Headings and embeds say little of what an agent is for."""
    lines = (line.strip() for line in prompt[:4000].splitlines())
    return short(next((line for line in lines if line and not line.startswith(("#", "<", "!["))), ""))
