"""The two services, and how one runs in the current process."""

import atexit
import gc
import os
import socket
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import ClassVar

from starlette.types import ASGIApp

from seed_agents.cli.checks import (
    LaunchError,
    check_database_is_named,
    claim_data_dir,
    failures_explained,
    invalid_setting,
    listen,
    load_settings,
)
from seed_agents.cli.logs import configure_logs
from seed_agents.cli.memory import spare_memory
from seed_agents.settings import Settings, WebSettings, local_origin

SITE_PORT = 3000
SERVER_PORT = 3050
SERVER_ORIGIN_FILE = "server.origin"


@dataclass(frozen=True)
class Service(ABC):
    title: ClassVar[str]
    lock_name: ClassVar[str]
    largest_frame: ClassVar[int] = 4 << 20
    """A WebSocket that sends more is closed before the app sees it."""

    settings: Settings
    port: int
    port_option: str = "--port"
    variables: dict[str, str] = field(default_factory=dict)
    """What other options chose."""
    metrics_port: int | None = None

    @property
    def origin(self) -> str:
        return local_origin(self.settings.host, self.port)

    @property
    def environment(self) -> dict[str, str]:
        """The apps read their settings from the environment, so what options chose is put there."""
        return {
            "SEED_AGENTS_HOST": self.settings.host,
            "SEED_AGENTS_DATA_DIR": str(self.settings.data_dir),
            "SEED_AGENTS_DATABASE_URL": self.settings.database_url or "",
            "SEED_AGENTS_PUBLIC_URL": self.settings.public_url or "",
            **self.variables,
        }

    @contextmanager
    def claim(self) -> Iterator[socket.socket]:
        check_database_is_named(self.settings)
        with (
            claim_data_dir(self.settings.data_dir, self.lock_name, alone=not self.settings.database_url),
            listen(self.settings.host, self.port, self.port_option) as listener,
        ):
            yield listener

    def run(self, on_ready: Callable[[str], None]) -> None:
        """Serve until SIGINT or SIGTERM. `on_ready` is given the service's link once it answers."""
        os.environ.update(self.environment)
        # Nearly all that loading makes is kept, so collecting it, now or later, only wastes time.
        gc.disable()
        spare_memory()
        configure_logs(self.settings)
        with self.claim() as listener, failures_explained(self.title, self.settings), self._app() as app:
            # Imported here so that the supervising process never loads it.
            from seed_agents.cli.http_server import HttpServer

            if self.metrics_port:
                from seed_agents.cli.metrics import with_metrics

                app = with_metrics(app, self.settings.host, self.metrics_port)
            link = self.link()
            gc.freeze()
            # By default a collection begins every 700 objects, which is several times in one request.
            # The older generations count those collections, so theirs must come after fewer, or what
            # a closed tab leaves would wait for thousands more.
            gc.set_threshold(20_000, 1, 1)
            gc.enable()
            # Left frozen, some Reflex objects outlive the module that their finalizer needs.
            atexit.register(gc.unfreeze)
            HttpServer(app, lambda: on_ready(link), self.largest_frame).run([listener])

    @abstractmethod
    def _app(self) -> AbstractContextManager[ASGIApp]:
        """Each service imports its own half of the product, and only in the process that runs it."""

    @abstractmethod
    def link(self) -> str: ...


class AgentsServer(Service):
    title = "agents server"
    lock_name = "server"
    largest_frame = 1 << 20

    @contextmanager
    def _app(self) -> Iterator[ASGIApp]:
        from seed_agents.server.app import create_app
        from seed_agents.server.settings import ServerSettings

        load_settings(ServerSettings)
        yield create_app()

    def link(self) -> str:
        """It is also left in the data folder, for `seed-agents chat` to find."""
        (self.settings.data_dir / SERVER_ORIGIN_FILE).write_text(self.origin)
        return self.origin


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
                app = site_app(frontend)
                self._check_servers()
                yield app
        except BuildError as error:
            raise LaunchError(str(error)) from None

    def _check_servers(self) -> None:
        from seed_agents.hypermedia.spaces import home_of
        from seed_agents.protocol.errors import Malformed
        from seed_agents.state.connections import site_servers
        from seed_agents.web.trusting import trusting_server_problem

        try:
            site_servers()
        except Malformed as error:
            raise invalid_setting("SEED_AGENT_SERVER_URL", str(error)) from None
        if not self.settings.on_loopback and (problem := trusting_server_problem(must_answer=False)):
            raise LaunchError(problem)
        try:
            if space := WebSettings().space:
                home_of(space)
        except Malformed as error:
            raise invalid_setting("SEED_AGENTS_SPACE", str(error)) from None

    def link(self) -> str:
        """On loopback, each call makes a new link that signs in once."""
        if not self.settings.on_loopback:
            return self.settings.public_url or self.origin
        self.settings.site_origin_file.write_text(self.origin)
        return new_sign_in_link(self.settings)


def new_sign_in_link(settings: Settings) -> str:
    """For the site that last ran on loopback with this data folder."""
    from seed_agents.accounts import local_sign_in_path
    from seed_agents.protocol.errors import Malformed

    try:
        return settings.site_origin_file.read_text() + local_sign_in_path(settings)
    except Malformed as error:
        raise LaunchError(str(error)) from None
    except OSError as error:
        raise LaunchError(
            f"Cannot find a site in the data folder {settings.data_dir} ({error.strerror}): "
            "start seed-agents first, or give the --data-dir that you started it with."
        ) from None
