"""The panel and the pages in someone else's Reflex app."""

import os
from urllib.parse import urlencode

import reflex as rx
from pydantic import ValidationError
from reflex.config import get_config

from seed_agents.apps import panel as panel_app
from seed_agents.apps import site
from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.model import describe
from seed_agents.settings import WebSettings
from seed_agents.state import routes
from seed_agents.state.connections import site_servers
from seed_agents.web.mounted import page_pattern
from seed_agents.web.plugin import MountError, MountPlugin
from seed_agents_ui.own_document import OwnDocument

__all__ = ["MountError", "mount"]


def mount(
    app: rx.App,
    *,
    panel: bool = True,
    pages: bool = True,
    server: str | None = None,
    agent: str | None = None,
) -> None:
    """Adds the assistant panel and the agents pages to `app`, with their sign-in and guards.

    `server` is the agents server, unless `SEED_AGENT_SERVER_URL` names one. The panel opens with `agent`.
    """
    if not (panel or pages):
        raise MountError("With panel=False and pages=False there is nothing to mount.")
    _check_host(app)
    _use_server(server)
    plugin = MountPlugin(app, full_pages=pages)
    with plugin.adding_pages():
        if pages:
            site.add_pages(app, look=rx.fragment)
        if panel:
            panel_app.add_pages(app, look=rx.fragment)
            panel_app.add_dock(
                app, f"{routes.PANEL}?{urlencode({'agent': agent})}" if agent else routes.PANEL
            )
    app.app_wraps[3, "SeedAgentsPages"] = lambda _: OwnDocument.create(pattern=page_pattern(full_pages=pages))
    get_config().plugins.append(plugin)


def _check_host(app: rx.App) -> None:
    config = get_config()
    if any(isinstance(plugin, MountPlugin) for plugin in config.plugins):
        raise MountError("Seed Agents is already mounted in this app. Call mount() once.")
    if not app.enable_state:
        raise MountError("Seed Agents needs a backend: remove enable_state=False from rx.App.")
    if config.frontend_path.strip("/"):
        raise MountError(
            "Seed Agents has fixed paths, so it cannot be mounted in an app with a frontend_path."
        )
    # Reflex would otherwise add the theme by itself, to the host's pages too.
    if not app.theme and not any(isinstance(each, rx.plugins.RadixThemesPlugin) for each in config.plugins):
        raise MountError(
            "Seed Agents takes its look from your theme: add rx.plugins.RadixThemesPlugin() to rxconfig.py."
        )


def _use_server(server: str | None) -> None:
    # The state layer reads its settings from the environment.
    if server and not os.environ.get("SEED_AGENT_SERVER_URL", "").strip():
        os.environ["SEED_AGENT_SERVER_URL"] = server
    site_servers.cache_clear()
    try:
        WebSettings()
        site_servers()
    except ValidationError as error:
        raise MountError(f"A SEED_AGENTS_ variable is not valid: {describe(error)}") from None
    except Malformed as error:
        raise MountError(f"The agents server's address is not valid: {error}") from None
