"""Creating, renaming and deleting projects."""

from typing import Any

import reflex as rx
from reflex.event import EventType

from seed_agents.client import Refusal
from seed_agents.protocol.actions import CreateProject, DeleteProject, RenameProject
from seed_agents.state.carrying import carries
from seed_agents.state.handlers import Form, publish, reporting
from seed_agents.state.projects.choice import ProjectsState, connect_to_project
from seed_agents.state.projects.places import place_key


class _Named(Form):
    name: str


@carries("created")
class ProjectSettingsState(rx.State):
    created: rx.Field[str] = rx.field("")
    problem: rx.Field[str] = rx.field("")
    form_problem: rx.Field[str] = rx.field("")

    @rx.event
    def load(self) -> None:
        self.problem = self.form_problem = ""

    @rx.event(background=True)
    async def create(self, fields: dict[str, Any]) -> EventType[()] | None:
        """Switches to the new project."""
        async with reporting(self, "form_problem"):
            client, place = await connect_to_project(self)
            project = (await client.send(CreateProject(name=_name_in(fields)))).project
            await publish(self, created=project.id)
            return ProjectsState.choose(place_key(client.account_id, place.server_url, project.id))
        return None

    @rx.event(background=True)
    async def rename(self, fields: dict[str, Any]) -> None:
        async with reporting(self):
            client, place = await connect_to_project(self)
            await client.send(RenameProject(project_id=place.id, name=_name_in(fields)))

    @rx.event(background=True)
    async def delete(self, project_id: str) -> None:
        async with reporting(self):
            client, _ = await connect_to_project(self)
            await client.send(DeleteProject(project_id=project_id))


def _name_in(fields: dict[str, Any]) -> str:
    if not (name := _Named.model_validate(fields).name):
        raise Refusal("The project needs a name.")
    return name
