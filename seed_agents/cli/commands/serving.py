"""The commands that run the site and the server, and let a browser in."""

import signal
import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from seed_agents.cli.checks import LaunchError, load_settings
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


def print_link(data_dir: DataDir = None) -> None:
    """Print a new link that signs a browser in to the local account.

    \b
    Example:
      seed-agents link --data-dir ./agents
    """
    with _until_stopped():
        link = new_sign_in_link(load_settings(Settings, data_dir=data_dir))
        _announce("This link signs you in, once:", link)


@contextmanager
def _until_stopped() -> Iterator[None]:
    interrupt_on_sigterm()
    # A shell starts a background job with SIGINT ignored, and `kill -INT` should stop that too.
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
