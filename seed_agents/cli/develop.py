"""`reflex run` in a checkout: hot reload on loopback, with an agents server and a sign-in link."""

import atexit
import os
import sys
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Any

import click
import reflex as rx
from reflex.config import get_config
from reflex.utils.prerequisites import get_web_dir
from reflex_base.constants import Dirs, PackageJson

from seed_agents.cli.checks import LaunchError, load_settings
from seed_agents.cli.services import SERVER_PORT, AgentsServer, Site
from seed_agents.cli.supervisor import running
from seed_agents.settings import Settings
from seed_agents.web.frontend.build import copy_lock_files
from seed_agents.web.frontend.config import bundle_embed, proxy_in_development, reflex_config
from seed_agents.web.frontend.sources import source_roots
from seed_agents.web.frontend.toolchain import BuildError, toolchain_environment

_LOOPBACK = "127.0.0.1"
# Vite passes these to the backend, so that cookies and origin checks see one site, as in production.
_BACKEND_PATHS = r"^/($|auth/|files/|_event|embed\.js)"


def development_config() -> rx.Config:
    # Reflex's own default listens on every interface.
    PackageJson.Commands.DEV = f"react-router dev --host {_LOOPBACK}"  # pyright: ignore[reportAttributeAccessIssue]
    # Anything that uses Reflex in this folder loads the config, tests too. Only its command has a context.
    command = click.get_current_context(silent=True)
    if command and command.command.name == "run":
        _prepare_run()
    return reflex_config([_Development()])


@cache
def _prepare_run() -> None:
    """Once, in the first process. Those it starts inherit the environment."""
    os.environ["SEED_AGENTS_HOST"] = _LOOPBACK
    os.environ["REFLEX_HOT_RELOAD_OVERRIDE_PATHS"] = ":".join(map(str, source_roots()))
    stop = ExitStack()
    try:
        os.environ.update(toolchain_environment())
        port = int(os.environ.get("SEED_AGENTS_HTTP_PORT") or SERVER_PORT)
        [server] = stop.enter_context(
            running([AgentsServer(load_settings(Settings), port, "SEED_AGENTS_HTTP_PORT")])
        )
        atexit.register(stop.close)
        os.environ["SEED_AGENTS_LOCAL_SERVER_URL"] = server.link()
    except (BuildError, LaunchError) as error:
        sys.exit(str(error))
    copy_lock_files(Path.cwd())


class _Development(rx.plugins.Plugin):
    def pre_compile(self, **context: Any) -> None:
        proxy_in_development(context, _BACKEND_PATHS)

    def post_compile(self, **context: Any) -> None:
        if port := get_config().frontend_port:
            bundle_embed(get_web_dir() / Dirs.STATIC)
            print(f"Sign in: {Site(Settings(), port).link()}", flush=True)
