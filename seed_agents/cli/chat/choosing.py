"""From options to a server, a key, an agent, a project and a session."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from getpass import getpass
from pathlib import Path
from typing import TypeVar

from seed_agents.cli.checks import LaunchError, load_settings
from seed_agents.cli.services import SERVER_ORIGIN_FILE
from seed_agents.client import AgentsClient, Unreachable
from seed_agents.protocol import actions as a
from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.health import TEAMS, Health
from seed_agents.protocol.keyfile import Protected, read_key_file, text_of
from seed_agents.protocol.keys import KeyPair
from seed_agents.protocol.records import AgentInfo, SessionInfo
from seed_agents.protocol.teams import slug
from seed_agents.settings import Settings

T = TypeVar("T")
RECENT_CHATS = 15
_OPENING_EVENTS = 2
"""A continued chat opens with a note, and then the message."""
_HOW_TO_START = "Start one with `seed-agents` or `seed-agents server`, or name another with --server."


@dataclass(frozen=True)
class Options:
    server: str | None
    key_file: Path | None
    agent: str | None
    project: str | None
    session: str | None
    latest: bool
    resume: bool
    data_dir: str | None


def client_for(options: Options) -> AgentsClient:
    url, settings = options.server, load_settings(Settings, data_dir=options.data_dir)
    if url is None:
        try:
            url = (settings.data_dir / SERVER_ORIGIN_FILE).read_text()
        except OSError:
            raise LaunchError(
                f"No agents server has run with the data folder {settings.data_dir}. {_HOW_TO_START}"
            ) from None
    return AgentsClient(url, _key(options.key_file, settings))


async def health_of(client: AgentsClient, options: Options) -> Health:
    try:
        return await client.health()
    except Unreachable:
        if options.server:
            raise
        raise LaunchError(f"No agents server is running at {client.address.url}. {_HOW_TO_START}") from None


async def project_id(client: AgentsClient, health: Health, wanted: str | None) -> str | None:
    if wanted is None:
        return None
    if TEAMS not in health.extensions:
        raise LaunchError(f"{client.address.name} has no projects: leave out --project.")
    projects = (await client.send(a.ListProjects())).projects
    return _one_of("project", projects, wanted, lambda each: (each.id, each.name)).id


async def agent(client: AgentsClient, health: Health, wanted: str | None) -> AgentInfo:
    """By default, the one last talked to, or else last changed."""
    listed = await client.send(a.ListAgents(without_prompts=True))
    agents = [each for each in listed.agents if each.can_chat]
    if not agents:
        raise LaunchError(
            f"This account has no agent on {client.address.name}. "
            "Create one on the site, which `seed-agents link` signs you in to."
        )
    if wanted is None:
        latest = await first_of_own(client, await recent_chats(client, None, None))
        talked_to = latest and latest.agent_id
        return max(agents, key=lambda it: (it.id == talked_to, not it.definition.hosts_roles, it.updated_at))
    if TEAMS in health.extensions:
        named = {each.handle: each.id for each in (await client.send(a.GetRoster())).definitions}
        wanted = named.get(wanted.strip().lower(), wanted)
    return _one_of("agent", agents, wanted, lambda each: (each.id, each.definition.name))


async def recent_chats(client: AgentsClient, agent_id: str | None, project: str | None) -> list[SessionInfo]:
    action = a.ListSessions(
        agent_id=agent_id,
        project_id=project,
        include_children=False,
        limit=RECENT_CHATS,
        without_prompts=True,
    )
    return (await client.send(action)).sessions


async def first_of_own(client: AgentsClient, chats: list[SessionInfo]) -> SessionInfo | None:
    """The first that this account began. In a visitor's or a channel's, strangers could read what is sent."""
    for chat in chats:
        opening = (await client.send(a.GetSession(session_id=chat.id, before_seq=_OPENING_EVENTS + 1))).events
        said = next((each.event for each in opening if each.actor == "user"), None)
        if said and said.meta and said.meta.account_id == client.account_id:
            return chat
    return None


def _one_of(noun: str, items: Sequence[T], wanted: str, id_and_name: Callable[[T], tuple[str, str]]) -> T:
    wanted, known = " ".join(wanted.split()), [(each, *id_and_name(each)) for each in items]
    found = [each for each in known if wanted.casefold() in (each[1].casefold(), each[2].casefold())]
    found = found or [each for each in known if slug(each[2]) == wanted.lower() != ""]
    if len(found) == 1:
        return found[0][0]
    if found:
        ids = ", ".join(each[1] for each in found)
        raise LaunchError(f"Several {noun}s are called “{wanted}”. Give --{noun} one of these ids: {ids}.")
    raise LaunchError(f"There is no {noun} “{wanted}”. Choose from: {', '.join(each[2] for each in known)}.")


def _key(given: Path | None, settings: Settings) -> KeyPair:
    path = given or settings.account_file
    if given is None and not path.exists():
        # Only now, because it loads a database library.
        from seed_agents.accounts import local_account

        return local_account(settings).key
    try:
        text = text_of(path.read_bytes())
        try:
            return read_key_file(text).key
        except Protected:
            if not sys.stderr.isatty():
                raise
            return read_key_file(text, getpass(f"Password of {path}: ")).key
    except (OSError, Malformed) as error:
        raise LaunchError(f"Cannot use the key file {path}: {getattr(error, 'strerror', error)}") from None
