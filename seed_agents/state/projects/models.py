"""Settings → Models: profiles, the default, and each agent's assignment."""

from typing import Any

import reflex as rx

from seed_agents.protocol.actions import AssignModel, SetModelProfile
from seed_agents.protocol.actions.teams import SettingsScope
from seed_agents.protocol.records import ModelChoice
from seed_agents.state.carrying import carries
from seed_agents.state.handlers import assign, publish, reporting
from seed_agents.state.model_picking import PICKING, ModelForm, ModelPicking
from seed_agents.state.projects import views
from seed_agents.state.projects.choice import connect_to_project, current_place
from seed_agents.state.projects.listing import LISTING, DefinitionListing
from seed_agents.state.projects.roster import Chosen, follow_roster
from seed_agents_ui.teams.views import ProfileView


class _Profile(ModelForm):
    name: str


@carries("scope", "adding", *LISTING, *PICKING)
class ModelSettingsState(DefinitionListing, ModelPicking, rx.State):
    scope: rx.Field[SettingsScope] = rx.field("project")
    """The settings that the page edits."""
    profiles: rx.Field[list[ProfileView]] = rx.field(default_factory=list)
    default: rx.Field[str] = rx.field("")
    inherited_default: rx.Field[str] = rx.field("")
    adding: rx.Field[bool] = rx.field(False)
    problem: rx.Field[str] = rx.field("")
    form_problem: rx.Field[str] = rx.field("")

    @rx.event(background=True)
    async def watch(self) -> None:
        await publish(self, problem="")
        await follow_roster(self, self._show)

    @rx.event(background=True)
    async def choose_scope(self, scope: str) -> None:
        await publish(self, scope="account" if scope == "account" else "project")
        await self._refresh()

    @rx.event(background=True)
    async def assign_model(self, definition: str, model: str) -> None:
        """Without a `definition`, sets the default."""
        async with reporting(self):
            client, place = await connect_to_project(self)
            await client.send(
                AssignModel(
                    definition=definition or None, model=model or None, scope=self.scope, project_id=place.id
                )
            )

    @rx.event(background=True)
    async def open_form(self) -> None:
        await publish(self, adding=True)
        async with reporting(self, "form_problem"):
            await self._offer_providers((await current_place(self)).server_url, prefer=self.picker.provider)

    @rx.event
    def close_form(self) -> None:
        self.adding = False

    @rx.event(background=True)
    async def save_profile(self, fields: dict[str, Any]) -> None:
        async with reporting(self, "form_problem"):
            form = _Profile.model_validate(fields)
            client, place = await connect_to_project(self)
            provider = self._chosen(form)["model_provider"]
            choice = ModelChoice(
                provider=provider, model=form.model, reasoning_level=form.reasoning_level or None
            )
            await client.send(
                SetModelProfile(name=form.name, choice=choice, scope=self.scope, project_id=place.id)
            )
            await publish(self, adding=False)

    @rx.event(background=True)
    async def delete_profile(self, name: str, scope: SettingsScope) -> None:
        async with reporting(self):
            client, place = await connect_to_project(self)
            await client.send(SetModelProfile(name=name, scope=scope, project_id=place.id))

    async def _show(self, chosen: Chosen) -> None:
        if not (feed := chosen.feed):
            return
        profiles = [
            ProfileView(name, views.describe_choice(choice), each.source, each.source != "global")
            for each in feed.models
            for name, choice in each.profiles.items()
        ]
        async with self:
            settings = views.settings_in(feed, self.scope)
            further = (each for each in feed.models if each.source not in ("project", self.scope))
            url = chosen.place.server_url
            assign(
                self,
                profiles=profiles,
                default=settings.default or "",
                inherited_default=next((each.default for each in further if each.default), ""),
                definitions=[
                    views.definition_view(url, each, settings) for each in self._page_of(feed.definitions)
                ],
                models=views.model_choices(feed),
            )
