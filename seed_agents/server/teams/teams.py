"""Creating, choosing and deleting a project's teams."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.teams import NO_TEAM, PROJECTS_CHANGED, ROSTER_CHANGED, slug
from seed_agents.server.live.hub import hint
from seed_agents.server.store.database import Transaction
from seed_agents.server.teams.files import SettingsFile, discard, section
from seed_agents.server.teams.layers import folded
from seed_agents.server.teams.roster import Roster

MOST_MEMBERS = 100


def create(tx: Transaction, roster: Roster, name: str, members: Sequence[str]) -> str:
    """Saves it, in place of any of that name, and makes it active. Returns the name as it is spelt there."""
    name = slugged("A team's name", name, NO_TEAM)
    if not 0 < len(members) <= MOST_MEMBERS:
        raise Refusal(f"A team needs at least one member, and can have {MOST_MEMBERS}.")
    keys = list(dict.fromkeys(roster.require(member).key for member in members))
    with editing(tx, roster, roster.project.file) as settings:
        discard(settings, ("agents", "teams"), name)
        section(settings, "agents", "teams")[name] = keys
        section(settings, "agents")["activeTeam"] = name
    return name


def use(tx: Transaction, roster: Roster, name: str) -> None:
    """`none` is written down, because the lack of a name would bring the default team back."""
    team = None if folded(name) == NO_TEAM else roster.team(name)
    if team and not roster.within(team):
        raise Refusal(f"The team '{team.name}' has no members. Create it again with some.")
    with editing(tx, roster, roster.project.file) as settings:
        section(settings, "agents")["activeTeam"] = team.name if team else NO_TEAM


def delete(tx: Transaction, roster: Roster, name: str) -> None:
    team = roster.team(name)
    if team.source != "project":
        raise Refusal(
            f"'{team.name}' is in the {team.source} settings, so it is not this project's to delete.", 403
        )
    with editing(tx, roster, roster.project.file) as settings:
        discard(settings, ("agents", "teams"), team.name)
        if folded(section(settings, "agents").get("activeTeam") or "") == team.name:
            del settings["agents"]["activeTeam"]


def slugged(what: str, text: str, reserved: str) -> str:
    if not (name := slug(text)):
        raise Refusal(f"{what} needs a letter from a to z or a digit.")
    if name == reserved:
        raise Refusal(f"{what} cannot be '{reserved}', which has a meaning of its own.")
    return name


@contextmanager
def editing(tx: Transaction, roster: Roster, file: SettingsFile) -> Iterator[JsonMap]:
    with file.editing() as settings:
        yield settings
    announce(tx, roster.project.account)


def announce(tx: Transaction, account: str) -> None:
    tx.publish(hint(account, ROSTER_CHANGED))
    # The list of projects shows each one's team, and its problem.
    tx.publish(hint(account, PROJECTS_CHANGED))
