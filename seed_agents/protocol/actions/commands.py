"""Slash commands, for servers with the `commands` extension."""

from seed_agents.protocol.actions.base import Action, Name, Reply


class CommandReply(Reply):
    ok: bool
    text: str
    """Markdown. When the command failed, it says why."""


class RunCommand(Action[CommandReply]):
    """Runs in the session's project and is logged there; or else in the given project, or the default one."""

    text: str
    project_id: Name | None = None
    session_id: Name | None = None
    client_request_id: Name | None = None
