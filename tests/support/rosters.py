"""Reading a roster as a client does, and editing its settings as a person does."""

import json

from seed_agents.protocol import actions as a
from seed_agents.protocol.frames import AccountChanged
from tests.support.delegation import ended


async def roster_of(client, project_id=None):
    return await client.send(a.GetRoster(project_id=project_id))


async def definitions_of(client, project_id=None):
    return {each.name: each for each in (await roster_of(client, project_id)).definitions}


async def new_project(client, name="Orchard"):
    return (await client.send(a.CreateProject(name=name))).project


async def edit_settings(server, client, settings, project_id=None):
    """`settings` is an object, or the file's text. Returns its path."""
    path = server.data_dir / (await roster_of(client, project_id)).project.settings_path
    path.write_text(settings if isinstance(settings, str) else json.dumps(settings))
    return path


def with_team(*members, name="crew"):
    return {"agents": {"teams": {name: list(members)}, "activeTeam": name}}


async def spawned(client, definition, task, **fields):
    """Returns the run once it has ended."""
    reply = await client.send(a.SpawnSubagent(definition=definition, task=task, **fields))
    return await ended(client, reply.run_id)


async def subagents_of(client, **fields):
    return (await client.send(a.ListSubagents(**fields))).subagents


def hinted(reason):
    return lambda frame: isinstance(frame, AccountChanged) and frame.value.reason == reason
