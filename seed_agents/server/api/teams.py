"""Actions on projects, definitions, models and subagents. Each concerns the caller's own account."""

import asyncio
import shutil
from contextlib import suppress

from seed_agents.protocol import actions as a
from seed_agents.protocol.model import JsonMap
from seed_agents.server.api.call import Call, page_size
from seed_agents.server.definitions import clean_choice
from seed_agents.server.models import Bill
from seed_agents.server.runs.billing import charge_agent
from seed_agents.server.store import subagents
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import present
from seed_agents.server.teams import generation, handles, profiles, projects, roster, spawning, views
from seed_agents.server.teams.projects import Project
from seed_agents.server.teams.roster import Roster


def list_projects(tx: Transaction, call: Call, _action: a.ListProjects) -> JsonMap:
    found = projects.of_account(tx, call.account)
    return {"projects": [views.project_info(_as_shown(tx, call, each)) for each in found]}


def create_project(tx: Transaction, call: Call, action: a.CreateProject) -> JsonMap:
    return {"project": views.project_info(Roster(tx, projects.create(tx, call.account, action.name)))}


def rename_project(tx: Transaction, call: Call, action: a.RenameProject) -> JsonMap:
    project = projects.rename(tx, projects.require(tx, call.account, action.project_id), action.name)
    return {"project": views.project_info(Roster(tx, project))}


def delete_project(tx: Transaction, call: Call, action: a.DeleteProject) -> Project:
    projects.remove(tx, project := projects.require(tx, call.account, action.project_id))
    return project


async def erase_settings(_call: Call, project: Project) -> JsonMap:
    """Anything else that a person keeps in the project's folder stays."""
    settings_folder = project.file.path.parent
    await asyncio.to_thread(shutil.rmtree, settings_folder, ignore_errors=True)
    with suppress(OSError):
        settings_folder.parent.rmdir()
    return {"projectId": project.id}


def get_roster(
    tx: Transaction, call: Call, action: a.GetRoster | a.SetModelProfile | a.AssignModel
) -> JsonMap:
    return views.roster_info(_as_shown(tx, call, projects.require(tx, call.account, action.project_id)))


async def generate(call: Call, action: a.GenerateDefinition) -> JsonMap:
    handle, project_id = action.handle, action.project_id
    bills: list[Bill] = []
    drafted = await generation.write(
        call.server, call.account, action.purpose, bills, handle=handle, project_id=project_id
    )
    persona = await call.server.db.write(generation.save, call.account, drafted, handle, project_id)
    await call.server.db.write(charge_agent, persona.id, bills)
    return await call.server.db.read(_definition_reply, call, persona.id, project_id)


def set_handle(tx: Transaction, call: Call, action: a.SetAgentHandle) -> JsonMap:
    handles.give(tx, roster.around(tx, call.resource), action.agent_id, action.handle)
    return _definition_reply(tx, call, action.agent_id, None)


def set_profile(tx: Transaction, call: Call, action: a.SetModelProfile) -> JsonMap:
    known = roster.load(tx, call.account, action.project_id)
    if action.choice:
        profiles.save(tx, known, action.scope, action.name, clean_choice(action.choice))
    else:
        profiles.delete(tx, known, action.scope, action.name)
    return get_roster(tx, call, action)


def assign_model(tx: Transaction, call: Call, action: a.AssignModel) -> JsonMap:
    known = roster.load(tx, call.account, action.project_id)
    profiles.assign(tx, known, action.scope, action.definition, action.model)
    return get_roster(tx, call, action)


def spawn(tx: Transaction, call: Call, action: a.SpawnSubagent) -> JsonMap:
    run = spawning.spawn(tx, roster.load(tx, call.account, action.project_id), action)
    return {"runId": run.id, "sessionId": run.session_id, "agentId": run.agent_id}


def roles_agent(tx: Transaction, call: Call, action: a.OpenRolesAgent) -> JsonMap:
    return {"agentId": spawning.host(tx, roster.load(tx, call.account, action.project_id)).id}


def list_subagents(tx: Transaction, call: Call, action: a.ListSubagents) -> JsonMap:
    size, project = page_size(action.limit), projects.require(tx, call.account, action.project_id)
    where = [projects.sessions_in(tx, project)] if action.project_id else []
    found = subagents.page(tx, call.account, size + 1, action.cursor, *where)
    known, shown = Roster(tx, project), found[:size]
    return present(
        subagents=[views.subagent_info(tx, known, session) for session in shown],
        nextCursor={"createdBefore": shown[-1].created_at, "idBefore": shown[-1].id}
        if found[size:]
        else None,
    )


def _as_shown(tx: Transaction, call: Call, project: Project) -> Roster:
    return Roster(tx, project, admitted=call.server.admission.lists(call.account))


def _definition_reply(tx: Transaction, call: Call, agent_id: str, project_id: str | None) -> JsonMap:
    known = Roster(tx, projects.holding(tx, call.account, project_id))
    return {"definition": views.definition_info(known, agent_id)}
