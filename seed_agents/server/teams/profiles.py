"""Changing model profiles, the default and assignments, in a project's settings or the account's."""

from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.teams import INHERIT
from seed_agents.server.endpoints import check_choice
from seed_agents.server.store.database import Transaction
from seed_agents.server.teams.files import SettingsFile, discard, section
from seed_agents.server.teams.layers import folded
from seed_agents.server.teams.model_order import ModelOrder
from seed_agents.server.teams.roster import Roster
from seed_agents.server.teams.teams import editing, slugged

ASSIGNMENTS = (("models", "agents"), ("agents", "models"))
"""Either place is read in any file. We write to the first."""


def save(tx: Transaction, roster: Roster, scope: str, name: str, choice: JsonMap) -> None:
    name = slugged("A profile's name", name, INHERIT)
    check_choice(tx, roster.project.account, choice)
    with editing(tx, roster, _file(roster, scope)) as settings:
        profiles = section(settings, "models", "profiles")
        earlier = next((profiles.pop(key) for key in list(profiles) if folded(key) == name), {})
        earlier.pop("reasoningLevel", None)
        profiles[name] = earlier | choice


def delete(tx: Transaction, roster: Roster, scope: str, name: str) -> None:
    """What refers to it stays, and falls through to the next step of the order."""
    file = _file(roster, scope)
    if folded(name) not in file.read().profiles:
        raise Refusal(f"The {scope} has no profile named '{name}'.", 404)
    with editing(tx, roster, file) as settings:
        discard(settings, ("models", "profiles"), folded(name))


def assign(
    tx: Transaction, roster: Roster, scope: str, definition: str | None, reference: str | None
) -> None:
    """With no `definition`, sets the default."""
    if reference is not None and folded(reference) == INHERIT:
        reference = None
    if reference is not None:
        # A setting of the account must mean something in every project.
        layers = roster.layers if scope == "project" else roster.layers[1:]
        ModelOrder(layers, roster.order.providers).require(reference)
    with editing(tx, roster, _file(roster, scope)) as settings:
        if definition is None:
            place, key = ("models",), "default"
            discard(settings, place, key)
        else:
            # What is left from a deleted definition can still be cleared.
            persona = roster.require(definition) if reference else roster.find(definition)
            place, key = ASSIGNMENTS[0], persona.key if persona else folded(definition)
            for each in ASSIGNMENTS:
                discard(settings, each, key, *(persona.names if persona else ()))
        if reference:
            section(settings, *place)[key] = reference


def _file(roster: Roster, scope: str) -> SettingsFile:
    return roster.project.file if scope == "project" else roster.project.account_file
