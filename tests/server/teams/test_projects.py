"""Projects, their sessions and their settings files."""

import json
import threading

from seed_agents.protocol import actions as a
from seed_agents.protocol.keys import KeyPair
from seed_agents.protocol.teams import ROSTER_CHANGED
from seed_agents.server.teams.files import SettingsFile
from tests.support.agents_server import AgentsServer, create_agent, create_session, refusal, watching
from tests.support.delegation import calling, converse, delegate, finish, move, results_in, session_of
from tests.support.rosters import edit_settings, hinted, new_project, roster_of, spawned
from tests.support.sharing import share


async def listed(client, project_id):
    return (await client.send(a.ListSessions(project_id=project_id))).sessions


async def test_a_project_holds_its_sessions_children_and_successors(
    server, client, model, agent_id, session_id
):
    project = await new_project(client)
    assert "already" in (await refusal(client, a.CreateProject(name=" orchard "))).message
    converse(model, {"Pick": [calling(delegate("Pears?")), calling(move())], "": ["Done."]})
    inside = await create_session(client, agent_id, project_id=project.id)
    await finish(client, inside, "Pick")
    assert [each.project_id for each in await listed(client, project.id)] == [project.id] * 3
    assert [each.id for each in await listed(client, "default")] == [session_id]

    await client.send(a.UpdateSession(session_id=inside, project_id="default"))
    assert len(await listed(client, "default")) == 3
    await client.send(a.RenameProject(project_id=project.id, name="Grove"))
    assert [each.name for each in (await client.send(a.ListProjects())).projects] == ["Default", "Grove"]

    assert (server.data_dir / project.settings_path).exists()
    await client.send(a.DeleteProject(project_id=project.id))
    assert not (server.data_dir / project.settings_path).parent.parent.exists()
    assert [each.project_id for each in await listed(client, "default")] == [None] * 4
    assert "cannot be deleted" in (await refusal(client, a.DeleteProject(project_id="default"))).message


async def test_a_chat_with_a_shared_agent_is_in_the_default_projects(server, client, agent_id):
    async with server.client() as writer:
        await share(client, agent_id, writer, "writer")
        theirs, owners = await new_project(writer), await new_project(client)
        chat = await create_session(writer, agent_id, project_id=owners.id)
        await writer.send(a.UpdateSession(session_id=chat, project_id=owners.id))
        assert (await session_of(client, chat)).project_id is None
        assert [each.id for each in await listed(writer, "default")] == [chat]
        assert await listed(writer, theirs.id) == []


async def test_a_broken_file_is_named_kept_and_lifts_no_bounds(server, client, model, session_id):
    broken = '{"agents": {"teams": {"crew": ["critic"]},\n"activeTeam": "crew",}}'
    path = await edit_settings(server, client, broken)
    roster = await roster_of(client)
    assert roster.project.problem.startswith(f"{roster.project.settings_path}, line 2: ")
    assert not any(each.allowed for each in roster.definitions)
    for action in (a.SpawnSubagent(definition="executor", task="Dig"), a.AssignModel(definition="critic")):
        assert (await refusal(client, action)).message == roster.project.problem
    model.script(calling(delegate("Dig")))
    [root] = await finish(client, session_id, "Pick")
    assert root.status == "succeeded"
    assert (await results_in(client, session_id))[0].error == roster.project.problem
    assert path.read_text() == broken


async def test_global_teams_and_the_operators_folders(tmp_path, model):
    (folder := tmp_path / "orchard").mkdir()
    key = KeyPair.generate()
    with AgentsServer(tmp_path / "data", project_folders=f"{key.account_id}={folder}") as server:
        async with server.client(key) as client, server.client() as other:
            await create_agent(client, model)
            assert len((await other.send(a.ListProjects())).projects) == 1
            _, project = (await client.send(a.ListProjects())).projects
            assert (project.name, project.registered) == ("orchard", True)
            assert (await refusal(client, a.DeleteProject(project_id=project.id))).status == 403
            await client.send(a.AssignModel(definition="critic", model="custom", project_id=project.id))
            assert project.settings_path == str(folder / ".snowpea/settings.json")

            teams = {"crew": ["explorer", "explore", "executor", "gone"], "idle": ["critic"]}
            async with watching(client, f"account/{client.account_id}") as watch:
                # The first hint may be one that the writes above caused.
                for default in ("idle", "crew"):
                    text = json.dumps({"agents": {"teams": teams, "default_team": default}})
                    (server.data_dir / "settings.json").write_text(text)
                    await watch.until(hinted(ROSTER_CHANGED))
            crew, idle = (await roster_of(client)).teams
            assert (crew.source, crew.active, idle.members[0].stage) == ("global", True, None)
            assert [each.stage for each in crew.members] == [None, "explore", "implement", None]
            assert crew.members[-1].definition_id is None

            await edit_settings(server, client, {"agents": {"teams": {"Crew": ["critic"]}}}, project.id)
            crew, _ = (await roster_of(client, project.id)).teams
            assert (crew.source, crew.shadows, crew.active, len(crew.members)) == ("project", True, True, 1)
            await edit_settings(server, client, {"agents": {"activeTeam": "idle"}})
            assert [team.active for team in (await roster_of(client)).teams] == [False, True]
            await edit_settings(server, client, {"agents": {"activeTeam": "None"}})
            assert (await spawned(client, "verifier", "Check")).status == "succeeded"


def note_where_settings_are_read():
    read = SettingsFile.read

    def noted(file):
        if file.path.parent.exists():
            on_the_loop = threading.current_thread() is threading.main_thread()
            (file.path.parent / ("read-on-the-loop" if on_the_loop else "read-on-a-thread")).touch()
        return read(file)

    SettingsFile.read = noted


async def test_a_registered_folder_which_may_be_slow_is_never_read_on_the_loop(tmp_path, model):
    (settings := tmp_path / "orchard/.snowpea").mkdir(parents=True)
    key = KeyPair.generate()
    folders = f"{key.account_id}={settings.parent}"
    with AgentsServer(tmp_path / "data", note_where_settings_are_read, project_folders=folders) as server:
        async with server.client(key) as client:
            agent_id = await create_agent(client, model)
            _, project = (await client.send(a.ListProjects())).projects
            chat = await create_session(client, agent_id, project_id=project.id)
            converse(model, {"Pick": [calling(delegate("Pears?")), "Done."], "": ["Done."]})
            await finish(client, chat, "Pick")
            await session_of(client, chat)
            await listed(client, project.id)
            await roster_of(client, project.id)
    assert [note.name for note in settings.glob("read-*")] == ["read-on-a-thread"]


async def test_an_account_that_is_not_admitted_sees_no_settings_and_leaves_no_files(tmp_path):
    with AgentsServer(tmp_path, admit=KeyPair.generate().account_id) as server:
        (server.data_dir / "settings.json").write_text('{"agents": {"teams": {"crew": ["critic"]}}}')
        async with server.client() as guest:
            await guest.send(a.ListProjects())
            assert (await roster_of(guest)).teams == []
            for action in (
                a.CreateProject(name="Mine"),
                a.GenerateDefinition(purpose="Write verse."),
                a.RunCommand(text="/team list"),
                a.SpawnSubagent(task="Dig"),
                a.OpenRolesAgent(),
            ):
                assert (await refusal(guest, action)).status == 403
        assert not (server.data_dir / "projects" / guest.account_id).exists()
