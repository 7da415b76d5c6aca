"""The one Reflex configuration, for development, the build and the server."""

import json
import subprocess
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import reflex as rx
from reflex.config import get_config

from seed_agents.settings import local_origin
from seed_agents.web.frontend.sources import APP_MODULE, source_roots

_CSS_PLUGIN = Path(__file__).with_name("without_breakpoints.js")


def reflex_config(extra_plugins: Iterable[rx.plugins.Plugin] = ()) -> rx.Config:
    return rx.Config(
        app_name="seed_agents",
        app_module_import=APP_MODULE,
        backend_host="127.0.0.1",
        # No other site may read our replies. The edge checks the origin of WebSockets.
        cors_allowed_origins=(),
        # The other managers pickle each tab's state, with its Cookie header.
        state_manager_mode=rx.constants.StateManagerMode.MEMORY,
        show_built_with_reflex=False,
        telemetry_enabled=False,
        plugins=[SiteTheme(), SameOrigin(), EmbedScript(), *extra_plugins],
        disable_plugins=[rx.plugins.SitemapPlugin],
    )


def replace_in_generated(text: str, old: str, new: str) -> str:
    """Patch a file that Reflex generates. It may be patched already, from an earlier compile."""
    if new in text:
        return text
    if old not in text:
        raise RuntimeError(f"This version of Reflex no longer generates {old!r}.")
    return text.replace(old, new, 1)


def proxy_in_development(context: dict[str, Any], paths: str) -> None:
    """From a plugin's `pre_compile`: Vite passes the URLs that match `paths` on to the backend."""
    config = get_config()
    target = local_origin(config.backend_host, config.backend_port or rx.constants.DefaultPorts.BACKEND_PORT)
    # `xfwd` tells the backend who really asked.
    old, proxy = "port: process.env.PORT,", {paths: {"target": target, "ws": True, "xfwd": True}}
    new = f"{old} proxy: {json.dumps(proxy)},"
    context["add_modify_task"]("vite.config.js", lambda script: replace_in_generated(script, old, new))


class SiteTheme(rx.plugins.RadixThemesPlugin):
    """Loads the theme on first use: importing our components reads the config that holds this plugin."""

    def __init__(self) -> None:
        pass

    @cached_property
    def theme(self) -> rx.Component:  # pyright: ignore[reportIncompatibleVariableOverride]
        from seed_agents_ui.theme import site_theme

        return site_theme()

    def get_frontend_dependencies(self, **context: Any) -> tuple[str, ...]:
        """Reflex would bundle the whole of each. The components that use Radix name it themselves."""
        return ()

    def get_static_assets(self, **context: Any) -> list[tuple[Path, str]]:
        return [(Path(_CSS_PLUGIN.name), _CSS_PLUGIN.read_text())]

    def pre_compile(self, **context: Any) -> None:
        old = '"postcss-import": {},'
        new = f'{old} "./{_CSS_PLUGIN.name}": {{}},'
        context["add_modify_task"]("postcss.config.js", lambda script: replace_in_generated(script, old, new))


class SameOrigin(rx.plugins.Plugin):
    """Reflex compiles the backend's address in. Using the page's own lets one build run on any port."""

    def pre_compile(self, **context: Any) -> None:
        old = "const endpoint = new URL(url_str);"
        new = (
            "const endpoint = new URL(new URL(url_str).pathname, globalThis.location?.origin ?? url_str);"
            " return endpoint;"
        )
        context["add_modify_task"]("utils/state.js", lambda script: replace_in_generated(script, old, new))


class EmbedScript(rx.plugins.Plugin):
    """Other sites load it by one unchanging address, so it is bundled apart from the app."""

    def post_build(self, **context: Any) -> None:
        bundle_embed(context["static_dir"])


def bundle_embed(pages: Path) -> None:
    source, target = source_roots()[1] / "browser" / "embed.ts", pages / "embed.js"
    subprocess.run(["bun", "build", source, "--minify", "--format=iife", "--outfile", target], check=True)
