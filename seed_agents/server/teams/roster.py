"""One project's definitions, teams and models, as they stand in one transaction."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from sqlalchemy import Row

from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.teams import NO_TEAM, Member, Team, slug
from seed_agents.server.store import personas as stored
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.named import providers
from seed_agents.server.teams import projects
from seed_agents.server.teams.cast import Cast, cast_of
from seed_agents.server.teams.layers import BrokenSettings, Layer, folded
from seed_agents.server.teams.model_order import ModelOrder, Provider, Resolved
from seed_agents.server.teams.personas import Persona
from seed_agents.server.teams.projects import Project
from seed_agents.server.teams.roles import DEFAULT_OWNER
from seed_agents.server.teams.stages import stages_of

MOST_LISTED = 60
_AGENT_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class Roster:
    """It reads the store only when asked, so it must not outlive its transaction.

    A broken file counts as empty here. Whatever depends on a team's bounds takes its roster from `load`.
    """

    def __init__(self, tx: Transaction, project: Project, *, admitted: bool = True) -> None:
        """An account that is not `admitted` has no settings, and sees none of the operator's."""
        self._tx = tx
        self.project = project
        self.admitted = admitted
        self.layers = [file.read() if admitted else Layer(file.source) for file in project.files]
        self.problem = next((layer.problem for layer in self.layers if layer.problem), None)

    def checked(self) -> "Roster":
        if self.problem:
            raise BrokenSettings(self.problem)
        return self

    def setting(self, *path: str) -> Any:
        """From the nearest file that has it, unchecked."""
        for layer in self.layers:
            value: Any = layer.raw
            for key in path:
                value = value.get(key) if isinstance(value, dict) else None
            if value is not None:
                return value
        return None

    @cached_property
    def _cast(self) -> Cast:
        return cast_of(self._tx, self.project.account)

    @property
    def agents(self) -> Sequence[Row]:
        return self._cast.agents

    @property
    def personas(self) -> list[Persona]:
        return self._cast.personas

    def find(self, name: str) -> Persona | None:
        """By name or id, or else by a title that only one has."""
        wanted = folded(name).removeprefix("@")
        if exact := self._cast.by_name.get(wanted):
            return exact
        titled = [each for each in self.personas if folded(each.title) == wanted]
        return titled[0] if len(titled) == 1 else None

    def require(self, name: str) -> Persona:
        if found := self.find(name):
            return found
        raise self._unknown(name, self.personas)

    @cached_property
    def _rosters(self) -> dict[str, tuple[str, list[str]]]:
        """Each team's source and members, as written. The nearest of a name hides the rest."""
        found: dict[str, tuple[str, list[str]]] = {}
        for layer in self.layers:
            for name, members in layer.teams.items():
                found.setdefault(name, (layer.source, members))
        return found

    @cached_property
    def active_name(self) -> str | None:
        named = (self.layers[0].active_team, *(layer.default_team for layer in self.layers))
        name = next(filter(None, named), NO_TEAM)
        has_members = name != NO_TEAM and name in self._rosters and self._rosters[name][1]
        return name if has_members and not self.problem else None

    @property
    def active(self) -> Team | None:
        return self.team(self.active_name) if self.active_name else None

    @property
    def teams(self) -> list[Team]:
        return [self.team(name) for name in self._rosters]

    def team(self, name: str) -> Team:
        known = next((each for each in (folded(name), slug(name)) if each in self._rosters), None)
        if known is None:
            others = (
                f"The teams are: {listed(self._rosters)}." if self._rosters else "There are no teams yet."
            )
            raise Refusal(f"unknown team '{name[:100]}'. {others}", 404)
        source, written = self._rosters[known]
        ids: dict[str, str | None] = {}
        for member in written:
            if persona := self.find(member):
                ids[persona.name] = persona.id
            elif not _AGENT_ID.fullmatch(member):
                ids[member] = None
        stages = stages_of([member for member, found in ids.items() if found])
        return Team(
            name=known,
            source=source,
            members=[Member(name=each, definition_id=ids[each], stage=stages.get(each)) for each in ids],
            active=known == self.active_name,
            shadows=sum(known in layer.teams for layer in self.layers) > 1,
        )

    def within(self, team: Team | None) -> list[Persona]:
        if team is None:
            return self.personas
        return [self._cast.by_name[each.definition_id] for each in team.members if each.definition_id]

    def choose(self, name: str | None, team: Team | None, choices: list[Persona]) -> Persona:
        """Who gets a task, out of `choices`. A refusal tells nothing of the definitions outside them."""
        if name is None:
            preferred = next((each for each in choices if each.name == DEFAULT_OWNER), None)
            found = preferred or next(iter(choices), None)
        else:
            found = self.find(name)
        if found and found.id in {each.id for each in choices}:
            return found
        if team is None:
            raise self._unknown(name or "", choices)
        if not choices:
            raise Refusal(f"The team '{team.name}' has no member that can take this task.", 403)
        what = (
            "is a team, not an agent"
            if folded(name or "") == team.name
            else f"is not in the team '{team.name}'"
        )
        names = listed(each.name for each in choices)
        raise Refusal(f"'{(name or '')[:100]}' {what}. Choose from its members: {names}.", 403)

    def _unknown(self, name: str, choices: list[Persona]) -> Refusal:
        a_team = " That is a team, not an agent." if folded(name) in self._rosters else ""
        names = listed(each.name for each in choices)
        return Refusal(f"unknown agent '{name[:100]}'.{a_team} Choose from: {names}.", 404)

    @cached_property
    def order(self) -> ModelOrder:
        usual = self._cast.usual_models
        rows = providers.all(self._tx, self.project.account)
        return ModelOrder(self.layers, [Provider(row.name, row.type, usual.get(row.name)) for row in rows])

    @cached_property
    def last_resort(self) -> JsonMap | None:
        """For work that belongs to no agent: the model of the newest one whose provider is still there."""
        known = {provider.name for provider in self.order.providers}
        newest_first = sorted(self.agents, key=lambda agent: (agent.handle == stored.HOST, -agent.created_at))
        return next(
            (each.model_choice for each in newest_first if each.model_choice["provider"] in known), None
        )

    def model_of(
        self,
        persona: Persona,
        *,
        override: JsonMap | None = None,
        session: JsonMap | None = None,
        caller: JsonMap | None = None,
    ) -> Resolved | None:
        """`session` is the model pinned in the chat that delegates, and `caller` the one that it runs on."""
        return self.order.resolve(
            persona.names,
            override=override,
            definition=persona.own_model,
            session=session,
            fallback=persona.agent.model_choice if persona.agent else caller or self.last_resort,
        )

    def chat_model(self, agent: Row, session: Row | None) -> JsonMap:
        """The provider, model and reasoning level of a chat's next turn. One picked in the chat overrides."""
        if session and session.model_override:
            return session.model_override
        if not any(layer.default or layer.assignments for layer in self.layers):
            return agent.model_choice
        persona = self.find(agent.id)
        resolved = self.model_of(persona) if persona else self.order.resolve()
        return resolved.choice if resolved else agent.model_choice


def listed(names: Iterable[str]) -> str:
    every = list(names)
    rest = f" and {len(every) - MOST_LISTED} more" if every[MOST_LISTED:] else ""
    return ", ".join(every[:MOST_LISTED]) + rest


def load(tx: Transaction, account: str, project_id: str | None = None) -> Roster:
    return Roster(tx, projects.require(tx, account, project_id)).checked()


def around(tx: Transaction, part: Row) -> Roster:
    """Unchecked. `part` is a session or, for work outside any, a run or an agent."""
    return Roster(tx, projects.holding(tx, part.account, getattr(part, "project_id", None)))


def of_session(tx: Transaction, session: Row) -> Roster:
    return around(tx, session).checked()
