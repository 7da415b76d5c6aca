"""Which model a run talks to. It is read afresh for each request, so an edit takes effect at once."""

from dataclasses import dataclass

from sqlalchemy import Row

from seed_agents.server.endpoints import Endpoints, require_provider
from seed_agents.server.models import Endpoint
from seed_agents.server.runs import briefs
from seed_agents.server.runs.prompt import system_prompt
from seed_agents.server.store import agents, sessions
from seed_agents.server.store.database import Transaction
from seed_agents.server.teams import roster


@dataclass(frozen=True)
class Setup:
    endpoint: Endpoint
    model: str
    reasoning_level: str | None
    system_prompt: str
    session: Row
    delegation: str | None
    """What the model is told of its subagents. None if it can have none."""


def read_setup(tx: Transaction, endpoints: Endpoints, run: Row) -> Setup:
    """Raises a `Refusal` that says what to correct."""
    session = sessions.require(tx, run.session_id)
    agent = agents.of(tx, session)
    known = roster.around(tx, session)
    choice = known.chat_model(agent, session)
    endpoint = endpoints.of(tx, require_provider(tx, agent.account, choice["provider"]))
    delegation = briefs.choices_for(tx, known, run, session)
    return Setup(
        endpoint,
        choice["model"],
        choice.get("reasoningLevel"),
        system_prompt(agent, session),
        session,
        delegation,
    )
