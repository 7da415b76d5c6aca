"""A roster and its subagents, as they go on the wire."""

from sqlalchemy import Row

from seed_agents.protocol.model import JsonMap, json_text
from seed_agents.protocol.teams import DEFAULT_PROJECT, INHERIT, LONGEST_TASK, subagent_state
from seed_agents.server.store import runs, subagents
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import present
from seed_agents.server.teams.layers import Layer, folded
from seed_agents.server.teams.personas import Persona, short
from seed_agents.server.teams.roles import role_in
from seed_agents.server.teams.roster import Roster
from seed_agents.server.text import shortened

LONGEST_RESULT = 4000


def project_info(roster: Roster) -> JsonMap:
    project = roster.project
    if roster.admitted and not project.registered:
        project.file.ensure()
    return present(
        id=project.id,
        name=project.name,
        settingsPath=project.file.label,
        registered=project.registered is not None,
        activeTeam=roster.active_name,
        problem=roster.problem,
    )


def roster_info(roster: Roster) -> JsonMap:
    allowed = _allowed(roster)
    return {
        "project": project_info(roster),
        "definitions": [_definition(roster, persona, allowed) for persona in roster.personas],
        "teams": [] if roster.problem else [team.to_wire() for team in roster.teams],
        "models": [_model_settings(roster, layer) for layer in roster.layers],
    }


def definition_info(roster: Roster, agent_id: str) -> JsonMap:
    return _definition(roster, roster.require(agent_id), _allowed(roster))


def _allowed(roster: Roster) -> set[str]:
    return set() if roster.problem else {persona.id for persona in roster.within(roster.active)}


def _definition(roster: Roster, persona: Persona, allowed: set[str]) -> JsonMap:
    model, role = roster.model_of(persona), persona.role
    assigned = (each for _, each in roster.order.assignments(persona.names) if folded(each) != INHERIT)
    return present(
        id=persona.id,
        name=persona.name,
        title=persona.title,
        description=persona.description,
        builtIn=role is not None,
        handle=persona.handle,
        tools=list(persona.tools),
        readOnly=bool(role and role.read_only),
        maxRounds=role and role.rounds,
        assignment=next(assigned, None),
        model=model and model.choice | present(step=model.step, source=model.source, profile=model.profile),
        allowed=persona.id in allowed,
    )


def _model_settings(roster: Roster, layer: Layer) -> JsonMap:
    assignments = {
        persona.name if (persona := roster.find(name)) else name: reference
        for name, reference in layer.assignments.items()
    }
    return present(
        source=layer.source, profiles=layer.profiles, default=layer.default, assignments=assignments
    )


def subagent_info(tx: Transaction, roster: Roster, session: Row) -> JsonMap:
    run, role = runs.get(tx, session.run_id), role_in(session)
    persona = roster.find(role.name if role else session.agent_id)
    out_of_rounds = role and run.rounds > role.rounds
    reasons = {
        "succeeded": "budget" if out_of_rounds else "complete",
        "failed": "error",
        "canceled": "interrupted",
    }
    asked = session.waiting_on_person
    line = (
        f"Needs you: {asked.get('label') or 'open its chat'}"
        if asked
        else (run.wait or {}).get("label") or subagents.last_line(tx, session)
    )
    return present(
        runId=run.id,
        rootRunId=run.root_run_id,
        sessionId=session.id,
        agentId=session.agent_id,
        parentSessionId=session.parent_session_id,
        projectId=session.project_id or DEFAULT_PROJECT,
        name=persona.name if persona else "subagent",
        title=run.title,
        task=shortened(subagents.task_of(tx, session.id), LONGEST_TASK),
        state=subagent_state(run.status),
        reason=reasons.get(run.status),
        lastLine=line and short(line),
        result=_result(run),
        usage=run.usage,
        createdAt=run.created_at,
        updatedAt=run.updated_at,
        finishedAt=run.finished_at,
    )


def _result(run: Row) -> str | None:
    if run.error:
        return shortened(run.error["message"], LONGEST_RESULT)
    if run.status != "succeeded":
        return None
    text = None if run.output_schema is not None else run.output.get("text")
    return shortened(json_text(run.output) if text is None else text, LONGEST_RESULT)
