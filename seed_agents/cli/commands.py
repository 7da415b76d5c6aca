"""The commands."""

import signal
import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from seed_agents.cli.checks import LaunchError, claim_data_dir, failures_explained, load_settings
from seed_agents.cli.options import (
    LOOPBACK,
    Admit,
    DatabaseUrl,
    DataDir,
    EmbedOrigins,
    Host,
    MetricsPort,
    NoBrowser,
    PublicUrl,
    ServerHost,
    ServerPort,
    SitePort,
    Version,
)
from seed_agents.cli.services import SERVER_PORT, SITE_PORT, AgentsServer, Site, new_sign_in_link
from seed_agents.cli.supervisor import interrupt_on_sigterm, supervise
from seed_agents.settings import Settings, origins_in

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback(invoke_without_command=True, subcommand_metavar="[COMMAND]")
def everything(
    context: typer.Context,
    host: Host = LOOPBACK,
    port: SitePort = SITE_PORT,
    server_port: ServerPort = SERVER_PORT,
    data_dir: DataDir = None,
    no_browser: NoBrowser = False,
    embed_origins: EmbedOrigins = None,
    public_url: PublicUrl = None,
    admit: Admit = None,
    database_url: DatabaseUrl = None,
    _version: Version = False,
) -> None:
    """Run the Seed Agents site with its own agents server, and print a link that signs you in.

    \b
    Examples:
      seed-agents
      seed-agents --port 8000 --server-port 8050 --data-dir ./agents --no-browser
    """
    if command := context.invoked_subcommand:
        sources = [context.get_parameter_source(name) for name in context.params]
        if any(source and source.name == "COMMANDLINE" for source in sources):
            context.fail(f"Put options after the command, as in: seed-agents {command} --data-dir ./agents")
        return
    with _until_stopped():
        if port == server_port:
            raise LaunchError(f"The site and the server cannot share port {port}: change --server-port.")
        settings = load_settings(
            Settings, host=host, data_dir=data_dir, database_url=database_url, public_url=public_url
        )
        agents = AgentsServer(settings, server_port, "--server-port", _admitting(admit))
        variables = {"SEED_AGENTS_LOCAL_SERVER_URL": agents.origin, **_embedding(embed_origins)}
        site = Site(settings, port, variables=variables)
        supervise([site, agents], lambda links: _invite(site, links[0], no_browser))


@app.command()
def server(
    host: ServerHost = LOOPBACK,
    port: ServerPort = SERVER_PORT,
    data_dir: DataDir = None,
    database_url: DatabaseUrl = None,
    metrics_port: MetricsPort = None,
    public_url: PublicUrl = None,
    admit: Admit = None,
) -> None:
    """Run the agents server alone.

    \b
    Example:
      seed-agents server --port 8050 --data-dir ./agents
    """
    with _until_stopped():
        settings = load_settings(
            Settings, host=host, data_dir=data_dir, database_url=database_url, public_url=public_url
        )
        agents = AgentsServer(settings, port, variables=_admitting(admit), metrics_port=metrics_port)
        agents.run(lambda link: _announce("The agents server is running at:", link))


@app.command()
def web(
    host: Host = LOOPBACK,
    port: SitePort = SITE_PORT,
    data_dir: DataDir = None,
    no_browser: NoBrowser = False,
    embed_origins: EmbedOrigins = None,
    database_url: DatabaseUrl = None,
    metrics_port: MetricsPort = None,
    public_url: PublicUrl = None,
) -> None:
    """Run the site alone, for the servers in SEED_AGENT_SERVER_URL.

    \b
    Example:
      SEED_AGENT_SERVER_URL=http://127.0.0.1:3050 seed-agents web
    """
    with _until_stopped():
        settings = load_settings(
            Settings, host=host, data_dir=data_dir, database_url=database_url, public_url=public_url
        )
        site = Site(settings, port, variables=_embedding(embed_origins), metrics_port=metrics_port)
        site.run(lambda link: _invite(site, link, no_browser))


@app.command("link")
def print_link(data_dir: DataDir = None) -> None:
    """Print a new link that signs a browser in to the local account.

    \b
    Example:
      seed-agents link --data-dir ./agents
    """
    with _until_stopped():
        link = new_sign_in_link(load_settings(Settings, data_dir=data_dir))
        _announce("This link signs you in, once:", link)


@app.command()
def backup(file: Path, data_dir: DataDir = None, database_url: DatabaseUrl = None) -> None:
    """Write all data to FILE, keys included. Safe while Seed Agents is running.

    \b
    Example:
      seed-agents backup monday.tar.gz --data-dir ./agents
    """
    from seed_agents.cli.backup.archive import back_up

    with _working_on_data("backup", data_dir, database_url) as settings:
        back_up(settings, file)
    print(f"Backed up to {file}. It holds keys: keep it private.", file=sys.stderr)


@app.command()
def restore(file: Path, data_dir: DataDir = None, database_url: DatabaseUrl = None) -> None:
    """Put the backup in FILE into an empty data folder, and an empty database if one is named.

    \b
    Example:
      seed-agents restore monday.tar.gz --data-dir ./restored
    """
    from seed_agents.cli.backup import archive

    with _working_on_data("restore", data_dir, database_url) as settings:
        archive.restore(settings, file)
    print(f"Restored to {settings.data_dir}.", file=sys.stderr)


@app.command()
def move_to_postgres(database_url: DatabaseUrl, data_dir: DataDir = None) -> None:
    """Copy the SQLite tables of a stopped Seed Agents into an empty Postgres database.

    \b
    Example:
      seed-agents move-to-postgres --database-url postgresql://seed@localhost/seed
    """
    from seed_agents.cli.backup.tables import load_into_postgres

    with (
        _working_on_data("move", data_dir, database_url) as settings,
        claim_data_dir(settings.data_dir, AgentsServer.lock_name),
        claim_data_dir(settings.data_dir, Site.lock_name),
    ):
        assert settings.database_url
        load_into_postgres(settings.data_dir, settings.database_url)
        settings.postgres_marker.touch()
    print("Moved. From now on, start with this --database-url and the same data folder.", file=sys.stderr)


@contextmanager
def _working_on_data(job: str, data_dir: str | None, database_url: str | None) -> Iterator[Settings]:
    """Unlike a service, a job that is interrupted has failed."""
    interrupt_on_sigterm()
    try:
        settings = load_settings(Settings, data_dir=data_dir, database_url=database_url)
        with failures_explained(job, settings):
            yield settings
    except (LaunchError, OSError) as error:
        sys.exit(str(error))


def _chat_option(name: str, metavar: str, about: str) -> Any:
    return typer.Option(f"--{name}", envvar=f"SEED_AGENTS_CHAT_{name.upper()}", metavar=metavar, help=about)


ChatServer = Annotated[str | None, _chat_option("server", "URL", "By default, the data folder's own.")]
ChatKey = Annotated[Path | None, _chat_option("key", "FILE", "A key file. By default, the local account.")]


@app.command()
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


@app.command()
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


@contextmanager
def _until_stopped() -> Iterator[None]:
    interrupt_on_sigterm()
    # A shell starts a background job with SIGINT ignored, but uvicorn stops our children on it even so.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        pass
    except LaunchError as error:
        sys.exit(str(error))


def _admitting(accounts: list[str] | None) -> dict[str, str]:
    return {"SEED_AGENTS_ADMIT": ",".join(accounts)} if accounts else {}


def _embedding(origins: list[str] | None) -> dict[str, str]:
    try:
        return {"SEED_AGENTS_EMBED_ORIGINS": ",".join(origins_in(origins))} if origins else {}
    except ValueError as error:
        raise LaunchError(f"--embed-origins is not valid ({error}): correct it or leave it out.") from None


def _invite(site: Site, link: str, no_browser: bool) -> None:
    if site.settings.on_loopback:
        _announce(f"Seed Agents is running at {site.origin}. This link signs you in, once:", link)
    else:
        _announce(f"Seed Agents is listening on {site.settings.host}. Open it at:", link)
    if not no_browser:
        # Some browsers do not return until they are closed.
        threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()


def _announce(words: str, link: str) -> None:
    """Only the link goes to stdout, for scripts to read."""
    print(words, file=sys.stderr, flush=True)
    print(link, flush=True)
