"""The handle that makes an agent a named one."""

from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.teams import NO_TEAM
from seed_agents.server.store import personas
from seed_agents.server.store.database import Transaction
from seed_agents.server.teams import projects
from seed_agents.server.teams.layers import folded
from seed_agents.server.teams.profiles import ASSIGNMENTS
from seed_agents.server.teams.roster import Roster
from seed_agents.server.teams.teams import announce, slugged


def unused(roster: Roster, text: str, agent_id: str | None = None) -> str:
    handle = slugged("An agent's name", text, NO_TEAM)
    if (other := roster.find(handle)) and other.name == handle and other.id != agent_id:
        kind = "a built-in role" if other.role else "an agent"
        raise Refusal(f"There is already {kind} named '{handle}'. Choose another name.", 409)
    return handle


def give(tx: Transaction, roster: Roster, agent_id: str, text: str | None) -> None:
    """The agent keeps its places in teams and its assignments."""
    persona = roster.require(agent_id)
    assert persona.agent is not None
    handle = None if text is None else unused(roster, text, agent_id)
    personas.put(tx, persona.agent, handle=handle)
    files = [
        roster.project.account_file,
        *(each.file for each in projects.of_account(tx, roster.project.account)),
    ]
    layers = {file: file.read() for file in files}
    if problem := next((layer.problem for layer in layers.values() if layer.problem), None):
        raise Refusal(problem, 409)
    for file, layer in layers.items():
        if any(persona.name in names for names in (layer.assignments, *layer.teams.values())):
            with file.editing() as settings:
                _rename(settings, persona.name, handle or agent_id)
    announce(tx, roster.project.account)


def _rename(settings: JsonMap, old: str, new: str) -> None:
    for members in ((settings.get("agents") or {}).get("teams") or {}).values():
        members[:] = [new if folded(member) == old else member for member in members]
    for outer, inner in ASSIGNMENTS:
        assigned = (settings.get(outer) or {}).get(inner) or {}
        for key in [key for key in assigned if folded(key) == old]:
            assigned[new] = assigned.pop(key)
