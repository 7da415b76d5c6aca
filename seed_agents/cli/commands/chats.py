"""The commands that talk to an agent and print a chat."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from seed_agents.cli.options import (
    DataDir,
)


def _chat_option(name: str, metavar: str, about: str) -> Any:
    return typer.Option(f"--{name}", envvar=f"SEED_AGENTS_CHAT_{name.upper()}", metavar=metavar, help=about)


ChatServer = Annotated[str | None, _chat_option("server", "URL", "By default, the data folder's own.")]
ChatKey = Annotated[Path | None, _chat_option("key", "FILE", "A key file. By default, the local account.")]


def chat(
    context: typer.Context,
    message: Annotated[list[str] | None, typer.Argument(metavar="MESSAGE", help="What to send.")] = None,
    agent: Annotated[
        str | None, _chat_option("agent", "NAME", "Its name or id. By default, the last used.")
    ] = None,
    project: Annotated[str | None, _chat_option("project", "NAME", "Its name or id.")] = None,
    session: Annotated[
        str | None, typer.Option(metavar="ID", help="Go on with this chat, by id or URL.")
    ] = None,
    latest: Annotated[bool, typer.Option("--continue", "-c", help="Go on with the latest chat.")] = False,
    resume: Annotated[bool, typer.Option("--resume", "-r", help="Choose a chat to go on with.")] = False,
    server: ChatServer = None,
    key: ChatKey = None,
    data_dir: DataDir = None,
) -> None:
    """Talk to an agent. With a MESSAGE or piped text, print the answer and exit.

    \b
    Examples:
      seed-agents chat
      git diff | seed-agents chat --agent Reviewer "What could go wrong?"
      seed-agents chat '/agent create checks my spelling'
    """
    from seed_agents.cli.chat import choosing, main

    if (session is not None) + latest + resume > 1:
        context.fail("Give only one of --session, --continue and --resume.")
    if session is not None and not session.strip():
        context.fail("--session is empty.")
    if resume and not (sys.stdin.isatty() and sys.stdout.isatty()):
        context.fail("--resume needs a terminal. Use --continue or --session.")
    options = choosing.Options(server, key, agent, project, session, latest, resume, data_dir)
    raise typer.Exit(main.chat(" ".join(message) if message else None, options))


def export(
    session: Annotated[str, typer.Argument(metavar="SESSION", help="The chat's id or URL.")],
    as_json: Annotated[bool, typer.Option("--json", help="Every event as it is stored.")] = False,
    server: ChatServer = None,
    key: ChatKey = None,
    data_dir: DataDir = None,
) -> None:
    """Print a whole chat as Markdown or JSON.

    \b
    Example:
      seed-agents export 0b9d2c1e-5f6a-4c3b-9e7d-2a8f4b6c1d30 > chat.md
    """
    from seed_agents.cli.chat import choosing, export

    options = choosing.Options(server, key, None, None, session, False, False, data_dir)
    raise typer.Exit(export.print_chat(options, "json" if as_json else "markdown"))
