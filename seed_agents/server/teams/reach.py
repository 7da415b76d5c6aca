"""Whom a run may hand work to."""

from dataclasses import dataclass

from sqlalchemy import Row

from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.teams import NO_TEAM, Team
from seed_agents.server.store import collaborators
from seed_agents.server.store.database import Transaction
from seed_agents.server.teams.personas import Persona
from seed_agents.server.teams.roster import MOST_LISTED, Roster

_CONFINED = "Other people have a say in this chat, so it cannot reach its owner's other agents."


@dataclass(frozen=True)
class Reach:
    roster: Roster
    run: Row
    team: Team | None
    confined: bool
    """Someone other than the owner may be steering. They get nothing that the run's own agent lacks."""

    @property
    def choices(self) -> list[Persona]:
        members = self.roster.within(self.team)
        return [each for each in members if not self.confined or each.role or each.id == self.run.agent_id]

    def choose(self, name: str | None) -> Persona | None:
        """None is a copy of the run's own agent: what naming nobody means while no team is active."""
        if self.roster.problem and self.run.visitor:
            raise Refusal("Work cannot be delegated until the agent's owner has mended their settings.")
        self.roster.checked()
        if name is None and self.team is None:
            return None
        try:
            return self.roster.choose(name, self.team, self.choices)
        except Refusal as refusal:
            raise Refusal(f"{refusal.message} {_CONFINED}" if self.confined else refusal.message) from None

    def described(self) -> str:
        """For the model."""
        if self.roster.problem or not (choices := self.choices):
            return "No subagent can be started at present."
        if self.team:
            default = self.roster.choose(None, self.team, choices).name
            opening = f"Team “{self.team.name}” is active. `agentId` is one of these, by default {default}:"
        else:
            opening = "Without `agentId` the subagent is a copy of you. It can also be one of these:"
        lines = [f"- {each.name}: {each.description or each.title}" for each in choices[:MOST_LISTED]]
        rest = (
            [f"And {len(choices) - MOST_LISTED} more, which the person can name."]
            if choices[MOST_LISTED:]
            else []
        )
        return "\n".join([opening, *lines, *rest])


def reach_of(tx: Transaction, roster: Roster, run: Row, team: str | None = None) -> Reach:
    """`team` stands in for the active one, and can be `NO_TEAM`.

    A collaborator can write the prompt, memory and triggers, and read every chat. So all turns of a shared
    agent are confined, the owner's too.
    """
    shared = collaborators.has_any(tx, run.agent_id)
    bounds = None if team == NO_TEAM else roster.checked().team(team) if team else roster.active
    return Reach(roster, run, bounds, confined=bool(run.visitor or run.channel or shared))
