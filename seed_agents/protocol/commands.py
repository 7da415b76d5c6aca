"""The slash commands: what they are, and how typed text is read as one."""

import re
from contextlib import suppress
from dataclasses import dataclass

from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.teams import NO_TEAM

COMMANDS_EXTENSION = "commands"


@dataclass(frozen=True)
class Command:
    words: str
    arguments: str
    summary: str

    @property
    def usage(self) -> str:
        return f"{self.words} {self.arguments}".strip()


AGENT_LIST = Command("/agent list", "", "List the definitions")
AGENT_CREATE = Command("/agent create", "<what it is for>", "Make a definition from a sentence")
AGENT_DELETE = Command("/agent delete", "<name>", "Delete a definition")
TEAM_RUN = Command("/team", '[name] "<task>"', "Plan, implement, test and review a task")
TEAM_LIST = Command("/team list", "", "List the teams")
TEAM_CREATE = Command("/team create", "<name> <members…>", "Make a team and use it")
TEAM_USE = Command("/team use", f"<name>|{NO_TEAM}", "Choose the project's team")
TEAM_DELETE = Command("/team delete", "<name>", "Delete a team of the project")
COMMANDS = (AGENT_LIST, AGENT_CREATE, AGENT_DELETE, TEAM_RUN, TEAM_LIST, TEAM_CREATE, TEAM_USE, TEAM_DELETE)
NEED_A_CHAT = (AGENT_CREATE, TEAM_RUN)
"""They call models, so they are runs of a session."""


@dataclass(frozen=True)
class Typed:
    command: Command
    names: tuple[str, ...] = ()
    text: str = ""
    """A sentence or a task."""


_BY_WORDS = {command.words: command for command in COMMANDS}
_BLANK = r"[\s\ufeff\u200b\u2060]"
_START = re.compile(rf"{_BLANK}*/(?a:(agent|team))(?:{_BLANK}+|$)", re.IGNORECASE)
_DOUBLE, _SINGLE = '"“”„«»', "'‘’"
_NAME = re.compile(rf"[{_DOUBLE}]([^{_DOUBLE}]*)[{_DOUBLE}]|([^\s,{_DOUBLE}]+)")
_TEAM_AND_TASK = re.compile(
    rf"(?:[{_DOUBLE}]([^{_DOUBLE}\n]+)[{_DOUBLE}]\s+(?=[{_DOUBLE}][^{_DOUBLE}]*.$)|([^\s{_DOUBLE}{_SINGLE}]+)\s+)?"
    rf"([{_DOUBLE}{_SINGLE}].*)",
    re.DOTALL,
)


def is_command(text: str) -> bool:
    """Other text that starts with a slash, such as a path, is an ordinary message."""
    return _START.match(text) is not None


def parse(text: str) -> Typed:
    """Raises `Malformed`, with the usage in markdown."""
    if (start := _START.match(text)) is None:
        raise _usage("That is not a command.", *COMMANDS)
    family, rest = f"/{start[1].lower()}", text[start.end() :].strip()
    verb, after = [*rest.split(maxsplit=1), "", ""][:2]
    command = _BY_WORDS.get(f"{family} {verb.lower()}")
    if command is not None:
        return _with_arguments(command, after)
    if (
        family == TEAM_RUN.words
        and (found := _TEAM_AND_TASK.fullmatch(rest))
        and (task := _unquoted(found[3]))
    ):
        team = (found[1] or found[2] or "").strip()
        return Typed(TEAM_RUN, (team,) if team else (), task)
    # Without the quotes, a mistyped verb would set a whole team to work.
    problem = (
        "Put a task in quotes." if rest and family == TEAM_RUN.words else f"Say what `{family}` should do."
    )
    raise _usage(problem, *(each for each in COMMANDS if each.words.startswith(family)))


def typed_name(name: str) -> str:
    """A name as one argument of a command."""
    return f'"{name}"' if re.search(r"[\s,]", name) else name


def _with_arguments(command: Command, after: str) -> Typed:
    if command is AGENT_CREATE:
        if sentence := _unquoted(after):
            return Typed(command, text=sentence)
        raise _usage("Say what the agent is for.", command)
    if command in (AGENT_LIST, TEAM_LIST):
        if after:
            raise _usage("It takes nothing more.", command)
        return Typed(command)
    if command is TEAM_CREATE:
        found = (quoted.strip() or _unquoted(bare) for quoted, bare in _NAME.findall(after))
        if len(names := tuple(filter(None, found))) < 2:
            raise _usage("Give the team a name and at least one member.", command)
        return Typed(command, names)
    if name := " ".join(_unquoted(after).split()):
        return Typed(command, (name,))
    raise _usage("Give a name.", command)


def _unquoted(text: str) -> str:
    """Quotes go only if they wrap the whole. One that is never closed goes too."""
    for quotes in (_DOUBLE, _SINGLE):
        if text.startswith(tuple(quotes)):
            inner = text[1:]
            if inner.endswith(tuple(quotes)):
                return inner[:-1].strip()
            if not any(quote in inner for quote in quotes):
                return inner.strip()
    return text


def _usage(problem: str, *commands: Command) -> Malformed:
    if len(commands) == 1:
        return Malformed(f"{problem} Usage: `{commands[0].usage}`")
    return Malformed("\n".join([problem, "", *(f"- `{each.usage}`: {each.summary}" for each in commands)]))


def needs_a_chat(text: str) -> bool:
    """A mistyped command needs none to be told its usage."""
    with suppress(Malformed):
        return parse(text).command in NEED_A_CHAT
    return False
