"""The part of mounting that waits until the host has finished defining its app."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any

import reflex as rx
from reflex.config import get_config
from reflex.constants import Dirs
from reflex.environment import environment
from reflex.utils.exec import is_prod_mode
from reflex.utils.prerequisites import get_states_dir, get_web_dir
from starlette.applications import Starlette
from starlette.routing import Match

from seed_agents.accounts import local_sign_in_path, shared_sign_ins
from seed_agents.state import routes
from seed_agents.state.connections import site_servers
from seed_agents.web.frontend.config import proxy_in_development
from seed_agents.web.handler_guard import HandlerGuard
from seed_agents.web.mounted import Territory, mounted_edge, page_pattern
from seed_agents.web.reconnection import Reconnection
from seed_agents.web.shared_socket import SharedSocket
from seed_agents.web.trusting import trusting_server_problem

_NO_SERVER = (
    "Seed Agents has no agents server. Start one with `seed-agents server`, and give its address to "
    "mount(app, server=…) or in SEED_AGENT_SERVER_URL."
)


class MountError(Exception):
    """The app cannot take Seed Agents as it is. The message says what to change."""


class MountPlugin(rx.plugins.Plugin):
    def __init__(self, app: rx.App, *, full_pages: bool) -> None:
        self._app, self._full_pages = app, full_pages
        self._own_pages: set[str] = set()

    @cached_property
    def _ours(self) -> Territory:
        """Opens the accounts database, which a production build has no use for."""
        return Territory(shared_sign_ins(), full_pages=self._full_pages)

    @property
    def _host_pages(self) -> list[str]:
        return [f"/{route}" for route in self._app._unevaluated_pages if route not in self._own_pages]

    @contextmanager
    def adding_pages(self) -> Iterator[None]:
        self._refuse_pages_among_ours()
        before = set(self._app._unevaluated_pages)
        yield
        self._own_pages = set(self._app._unevaluated_pages) - before

    def pre_compile(self, **context: Any) -> None:
        self._refuse_pages_among_ours()
        if _has_two_ports():
            paths = [*self._ours.endpoints, *(route.path for route in self._ours.stand_ins)]
            either = "|".join(path.replace("{id}", "[^/]+") for path in paths)
            proxy_in_development(context, rf"^({either})(\?|$)")

    def post_compile(self, **context: Any) -> None:
        if is_prod_mode() and not environment.REFLEX_MOUNT_FRONTEND_COMPILED_APP.get():
            raise MountError(
                "Seed Agents cannot guard pages that are served apart from the backend. "
                "Serve both together, with `reflex run --env prod`."
            )
        app, ours, config = self._app, self._ours, get_config()
        if not ours.sign_ins.settings.on_loopback and (problem := trusting_server_problem(must_answer=True)):
            raise MountError(problem)
        given = app.api_transformer or []
        transformers = list(given) if isinstance(given, Sequence) else [given]
        self._refuse_shared_paths([each for each in (*transformers, app._api) if isinstance(each, Starlette)])
        # Innermost, so that whatever the host puts before its app stands before our routes too.
        app.api_transformer = [
            partial(mounted_edge, ours=ours, built=get_web_dir() / Dirs.STATIC),
            *transformers,
        ]
        app.add_middleware(Reconnection(app, in_host=True))
        app.add_middleware(HandlerGuard())
        SharedSocket(app, ours, config.frontend_port if _has_two_ports() else None)
        if config.state_manager_mode == rx.constants.StateManagerMode.DISK:
            # Our states hold people's chats, and Reflex writes them for every user of the machine to read.
            get_states_dir().chmod(0o700)
        self._announce()

    def _refuse_pages_among_ours(self) -> None:
        pattern = page_pattern(full_pages=self._full_pages)
        for page in self._host_pages:
            if re.search(pattern, page, re.IGNORECASE):
                remedy = ", or mount with pages=False" if page.lower() == routes.AGENTS else ""
                raise MountError(f"Your page {page} is at a path that Seed Agents uses. Move it{remedy}.")

    def _refuse_shared_paths(self, apis: list[Starlette]) -> None:
        pages = [f"/{page}" for page in sorted(self._own_pages)]
        for path in (*self._ours.endpoints, *pages):
            scope = {"type": "http", "method": "GET", "path": path, "headers": []}
            taken = (route.matches(scope)[0] != Match.NONE for api in apis for route in api.routes)
            if path in self._host_pages or any(taken):
                raise MountError(
                    f"Seed Agents needs {path}, which one of your routes answers. Move that route."
                )

    def _announce(self) -> None:
        settings = self._ours.sign_ins.settings
        if not site_servers():
            print(_NO_SERVER, flush=True)
        if settings.on_loopback:
            origin = (
                f"http://localhost:{get_config().frontend_port or rx.constants.DefaultPorts.FRONTEND_PORT}"
            )
            link = origin + local_sign_in_path(settings)
            settings.site_origin_file.write_text(origin)
            print(f"Seed Agents answers only on this computer. Sign in: {link}", flush=True)


def _has_two_ports() -> bool:
    return environment.REFLEX_ENV_MODE.get() == rx.constants.Env.DEV
