"""The chosen project, and its team. `SidebarState.watch` keeps these vars current."""

from contextlib import suppress

import reflex as rx
from reflex.event import EventType
from reflex.state import OnLoadInternalState

from seed_agents.client import AgentsClient, Refusal
from seed_agents.protocol.actions import GetRoster, GetSession, RunCommand
from seed_agents.protocol.commands import TEAM_USE, typed_name
from seed_agents.protocol.teams import NO_TEAM, Team
from seed_agents.state.connections import connect
from seed_agents.state.directory.live import server_feeds
from seed_agents.state.directory.window import project_of
from seed_agents.state.handlers import PROBLEMS, explain, publish, reporting, route_server
from seed_agents.state.projects.places import chosen_among
from seed_agents_ui.projects import ProjectView, TeamChoice, TeamChoices

_LOGGED = "Your choice is noted, as /team use, in the chat you opened last."
_NOT_LOGGED = "No chat of this project is open, so your choice is saved without a note in one."


class ProjectsState(rx.State):
    stored: str = rx.LocalStorage("", name="sa-project")
    """The key of the one chosen, which may no longer exist."""
    projects: rx.Field[list[ProjectView]] = rx.field(default_factory=list)
    current: rx.Field[ProjectView] = rx.field(default_factory=ProjectView)
    teams: rx.Field[TeamChoices] = rx.field(default_factory=lambda: TeamChoices([], []))
    problem: rx.Field[str] = rx.field("")
    last_chat: rx.Field[str] = rx.field("")

    @rx.event
    def choose(self, key: str) -> EventType[()]:
        """The page's watchers read the choice as they start."""
        self.stored, self.problem, self.teams = key, "", TeamChoices([], [])
        return OnLoadInternalState.on_load_internal

    @rx.event(background=True)
    async def list_teams(self, is_open: bool) -> None:
        if not is_open:
            return
        try:
            client, place = await connect_to_project(self)
            teams = (await client.send(GetRoster(project_id=place.id))).teams
            note = _LOGGED if await _open_chat(self, client, place) else _NOT_LOGGED
        except PROBLEMS as error:
            teams, note = [], explain(error)
        own = [_choice(team) for team in teams if team.source == "project"]
        shared = [_choice(team) for team in teams if team.source != "project"]
        await publish(self, teams=TeamChoices(own, shared, note), problem="")

    @rx.event(background=True)
    async def pick_team(self, name: str) -> None:
        async with reporting(self):
            await use_team(self, name)


async def stored_choice(state: rx.State) -> str:
    async with state:
        return str((await state.get_state(ProjectsState)).stored)


async def current_place(state: rx.State) -> ProjectView:
    async with state:
        return (await state.get_state(ProjectsState)).get_value("current")


async def connect_to_project(state: rx.State) -> tuple[AgentsClient, ProjectView]:
    place = await current_place(state)
    return await connect(state, place.server_url), place


async def connect_to_chosen_server(state: rx.State) -> AgentsClient:
    """Unless the page's address names another. A watcher can call it before `current` is known."""
    key = await stored_choice(state)
    async with server_feeds(state) as feeds:
        return await connect(state, route_server(state) or chosen_among(feeds, key).server_url)


async def use_team(state: rx.State, name: str) -> None:
    await run_command(state, TEAM_USE.words, name or NO_TEAM)


async def run_command(state: rx.State, words: str, *names: str) -> None:
    """In the chosen project, and in its open chat if it has one. Raises the server's refusal."""
    client, place = await connect_to_project(state)
    text = " ".join([words, *map(typed_name, names)])
    chat = await _open_chat(state, client, place)
    reply = await client.send(RunCommand(text=text, project_id=place.id, session_id=chat))
    if not reply.ok:
        raise Refusal(reply.text.replace("`", ""))


async def _open_chat(state: rx.State, client: AgentsClient, place: ProjectView) -> str | None:
    """The chat that this tab opened last, if a command run there would act on this project."""
    async with state:
        session_id = (await state.get_state(ProjectsState)).last_chat
    if session_id:
        with suppress(Refusal):
            session = (await client.send(GetSession(session_id=session_id, limit=1))).session
            is_here = (session.account, project_of(session)) == (
                client.account_id,
                place.id,
            )
            if is_here and not session.parent_session_id and not session.run_id:
                return session_id
    return None


def _choice(team: Team) -> TeamChoice:
    return TeamChoice(team.name, ", ".join(member.name for member in team.members))
