"""The Teams section. Its buttons run the server's `/team` command, as typing it in a chat would."""

from typing import Any
from uuid import uuid4

import reflex as rx

from seed_agents.client import Refusal
from seed_agents.protocol.commands import TEAM_CREATE, TEAM_DELETE
from seed_agents.state.carrying import carries
from seed_agents.state.handlers import Form, publish, reporting
from seed_agents.state.long_lists import LongList
from seed_agents.state.projects import views
from seed_agents.state.projects.choice import run_command, use_team
from seed_agents.state.projects.roster import Chosen, follow_roster
from seed_agents_ui.teams.table import MEMBER_FIELD
from seed_agents_ui.teams.views import TeamView


class _NewTeam(Form):
    name: str


@carries("created")
class TeamsState(rx.State):
    teams: rx.Field[list[TeamView]] = rx.field(default_factory=list)
    candidates_held: rx.Field[list[str]] = rx.field(default_factory=list)
    candidates_now: rx.Field[list[str | int]] = rx.field(default_factory=list)
    creating: rx.Field[bool] = rx.field(False)
    created: rx.Field[str] = rx.field("")
    problem: rx.Field[str] = rx.field("")
    form_problem: rx.Field[str] = rx.field("")

    @rx.event(background=True)
    async def watch(self) -> None:
        async def show(chosen: Chosen) -> None:
            if feed := chosen.feed:
                by_id = {each.id: each for each in feed.definitions}
                roles_first = sorted(views.matching(feed.definitions, ""), key=lambda each: not each.built_in)
                await publish(
                    self,
                    teams=[views.team_view(team, by_id) for team in feed.teams],
                    candidates=LongList([each.name for each in roles_first]),
                )

        await publish(self, problem="", form_problem="")
        await follow_roster(self, show)

    @rx.event(background=True)
    async def create(self, fields: dict[str, Any]) -> None:
        await publish(self, creating=True)
        async with reporting(self, "form_problem"):
            # A quote would end the name early, and make a member of the rest.
            name = "".join(each for each in _NewTeam.model_validate(fields).name if each not in '"“”„«»')
            members = [each.removeprefix(MEMBER_FIELD) for each in fields if each.startswith(MEMBER_FIELD)]
            if not name or not members:
                raise Refusal("Give the team a name, and tick at least one member.")
            await run_command(self, TEAM_CREATE.words, name, *members)
            await publish(self, created=uuid4().hex)
        await publish(self, creating=False)

    @rx.event(background=True)
    async def use(self, name: str) -> None:
        async with reporting(self):
            await use_team(self, name)

    @rx.event(background=True)
    async def delete(self, name: str) -> None:
        async with reporting(self):
            await run_command(self, TEAM_DELETE.words, name)
