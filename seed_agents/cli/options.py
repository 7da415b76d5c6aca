"""The options that commands share."""

from importlib.metadata import version
from typing import Annotated, Any

import typer


def _host_option(*variables: str) -> Any:
    return typer.Option(envvar=list(variables), metavar="ADDRESS", help="Address to listen on.")


def _port_option(of: str, variable: str) -> Any:
    return typer.Option(envvar=variable, min=1, max=65535, metavar="PORT", help=f"Port of the {of}.")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"seed-agents {version('seed-agents')}")
        raise typer.Exit


LOOPBACK = "127.0.0.1"

Host = Annotated[str, _host_option("SEED_AGENTS_HOST")]
SitePort = Annotated[int, _port_option("site", "SEED_AGENTS_PORT")]
# The HTTP_ variables keep the names that Seed's own server uses.
ServerHost = Annotated[str, _host_option("SEED_AGENTS_HTTP_HOSTNAME", "SEED_AGENTS_HOST")]
ServerPort = Annotated[int, _port_option("agents server", "SEED_AGENTS_HTTP_PORT")]
DataDir = Annotated[
    str | None,
    typer.Option(
        envvar="SEED_AGENTS_DATA_DIR",
        metavar="FOLDER",
        help="Where accounts, agents and chats are kept. By default, your user data folder.",
    ),
]
NoBrowser = Annotated[
    bool, typer.Option("--no-browser", envvar="SEED_AGENTS_NO_BROWSER", help="Only print the link.")
]
EmbedOrigins = Annotated[
    list[str] | None,
    typer.Option(
        "--embed-origins",
        metavar="ORIGINS",
        help="Sites that may embed the assistant, with commas. By default, SEED_AGENTS_EMBED_ORIGINS.",
    ),
]
DatabaseUrl = Annotated[
    str | None,
    typer.Option(
        envvar="SEED_AGENTS_DATABASE_URL",
        metavar="URL",
        help="A postgresql:// URL, which several processes can share. By default, SQLite in the data folder.",
    ),
]
PublicUrl = Annotated[
    str | None,
    typer.Option(
        envvar="SEED_AGENTS_PUBLIC_URL",
        metavar="URL",
        help="The address at which a proxy serves this. With it, loopback is treated as a network.",
    ),
]
Admit = Annotated[
    list[str] | None,
    typer.Option(
        "--admit",
        metavar="ACCOUNTS",
        help="Account ids that may own agents, with commas, or everyone. By default, SEED_AGENTS_ADMIT.",
    ),
]
MetricsPort = Annotated[int | None, _port_option("Prometheus metrics, if wanted", "SEED_AGENTS_METRICS_PORT")]
Version = Annotated[
    bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
]
