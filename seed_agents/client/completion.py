"""What may follow in a half-typed command. It is data, so that a browser can complete without asking."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from seed_agents.client.client import AgentsClient
from seed_agents.protocol import commands as c
from seed_agents.protocol.actions import GetRoster
from seed_agents.protocol.teams import NO_TEAM

LONGEST_HINT = 120


@dataclass(frozen=True)
class Offer:
    after: str
    """A pattern, valid in JavaScript too, for the start of the line. A choice replaces the rest."""
    choices: Sequence[tuple[str, str]]
    """Each is the text and a hint."""


async def offers_in(client: AgentsClient, project_id: str | None) -> list[Offer]:
    """Empty if the server has no commands."""
    if c.COMMANDS_EXTENSION not in (await client.health()).extensions:
        return []
    roster = await client.send(GetRoster(project_id=project_id))
    agents = [(each.name, each.description[:LONGEST_HINT]) for each in roster.definitions]
    teams = [(each.name, ", ".join(member.name for member in each.members)) for each in roster.teams]
    built_in = {each.name for each in roster.definitions if each.built_in}
    own_teams = {each.name for each in roster.teams if each.source == "project"}
    return [
        Offer("^(?=/)", [(_start(each), each.summary) for each in c.COMMANDS]),
        Offer(_pattern(c.AGENT_DELETE), [each for each in agents if each[0] not in built_in]),
        Offer(_pattern(c.TEAM_CREATE) + r'(?:(?:"[^"]*"|[^\s",]+)[\s,]+)+', agents),
        Offer(_pattern(c.TEAM_USE), [*teams, (NO_TEAM, "Let delegation reach every agent")]),
        Offer(_pattern(c.TEAM_DELETE), [each for each in teams if each[0] in own_teams]),
        Offer(_pattern(c.TEAM_RUN), [(f'{name} "', "Give this team a task") for name, _ in teams]),
    ]


def completions(line: str, offered: Sequence[Offer]) -> Iterator[tuple[int, str, str]]:
    """Where in the line each choice goes, its text and its hint."""
    for offer in offered:
        if start := re.match(offer.after, line, re.IGNORECASE):
            typed, earlier = line[start.end() :].lower(), start[0].split()[3:]
            for text, hint in offer.choices:
                if text.lower().startswith(typed) and len(text) > len(typed) and text not in earlier:
                    yield start.end(), text, hint


def _start(command: c.Command) -> str:
    return command.words + (' "' if command is c.TEAM_RUN else " " if command.arguments else "")


def _pattern(command: c.Command) -> str:
    return "^" + command.words.replace(" ", r"\s+") + r"\s+"
