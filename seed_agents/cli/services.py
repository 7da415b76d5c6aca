"""The two services, and how one runs in the current process."""

import os
import socket
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import ClassVar

import uvicorn
from starlette.types import ASGIApp

from seed_agents.cli.checks import LaunchError, claim_data_dir, listen, load_settings
from seed_agents.settings import Settings, WebSettings

SITE_PORT = 3000
SERVER_PORT = 3050
_REQUEST_GRACE_SECONDS = 2


@dataclass(frozen=True)
class Service(ABC):
    title: ClassVar[str]
    lock_name: ClassVar[str]

    settings: Settings
    port: int
    port_option: str = "--port"
    variables: dict[str, str] = field(default_factory=dict)
    """What other options chose."""

    @property
    def origin(self) -> str:
        """Where this machine reaches the service."""
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.settings.host, self.settings.host)
        return f"http://{f'[{host}]' if ':' in host else host}:{self.port}"

    @property
    def environment(self) -> dict[str, str]:
        """The apps read their settings from the environment, so what options chose is put there."""
        return {
            "SEED_AGENTS_HOST": self.settings.host,
            "SEED_AGENTS_PORT": str(self.port),
            "SEED_AGENTS_DATA_DIR": str(self.settings.data_dir),
            **self.variables,
        }

    @contextmanager
    def claim(self) -> Iterator[socket.socket]:
        with (
            claim_data_dir(self.settings.data_dir, self.lock_name),
            listen(self.settings.host, self.port, self.port_option) as listener,
        ):
            yield listener

    def run(self, on_ready: Callable[[str], None]) -> None:
        """Serve until SIGINT or SIGTERM. `on_ready` is given the service's link once it answers."""
        os.environ.update(self.environment)
        with self.claim() as listener, self._app() as app:
            link = self.link()
            config = uvicorn.Config(
                app,
                lifespan="on",
                log_level="warning",
                access_log=False,
                server_header=False,
                # Longer than clients keep an idle connection, so that none is closed as it is reused.
                timeout_keep_alive=75,
                timeout_graceful_shutdown=_REQUEST_GRACE_SECONDS,
                # Our frames are small and frequent: compressing them costs more than it saves.
                ws_per_message_deflate=False,
            )
            _Server(config, lambda: on_ready(link)).run([listener])

    @abstractmethod
    def _app(self) -> AbstractContextManager[ASGIApp]:
        """Each service imports its own half of the product, and only in the process that runs it."""

    def link(self) -> str:
        return self.origin


class AgentsServer(Service):
    title = "agents server"
    lock_name = "server"

    @contextmanager
    def _app(self) -> Iterator[ASGIApp]:
        from seed_agents.server.app import create_app
        from seed_agents.server.settings import ServerSettings

        load_settings(ServerSettings)
        yield create_app()


class Site(Service):
    title = "site"
    lock_name = "web"

    @contextmanager
    def _app(self) -> Iterator[ASGIApp]:
        from seed_agents.web.frontend.build import compiled_frontend
        from seed_agents.web.frontend.serve import site_app
        from seed_agents.web.frontend.toolchain import BuildError

        load_settings(WebSettings)
        try:
            with compiled_frontend() as frontend:
                yield site_app(frontend)
        except BuildError as error:
            raise LaunchError(str(error)) from None

    def link(self) -> str:
        """On loopback, each call makes a new link that signs in once."""
        from seed_agents.accounts import local_sign_in_path
        from seed_agents.protocol.errors import Malformed

        if not self.settings.on_loopback:
            return self.origin
        try:
            return self.origin + local_sign_in_path(self.settings)
        except Malformed as error:
            raise LaunchError(str(error)) from None


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, on_ready: Callable[[], None]) -> None:
        super().__init__(config)
        self._on_ready = on_ready

    async def main_loop(self) -> None:
        self._on_ready()
        await super().main_loop()
