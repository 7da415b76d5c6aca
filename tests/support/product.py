"""The real `seed-agents` command in a child process. Also works outside pytest:

with Product(folder) as product:
    page.goto(product.link)
"""

import os
import secrets
import socket
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import NamedTemporaryFile

import psutil

from tests.support.forked import Forked, fork_the_server

SEED_AGENTS = Path(sys.executable).with_name("seed-agents")
# Below those that the system hands to any socket that names no port.
_PORTS = range(20_000, 32_000)
_claims = []


def free_ports(count):
    """They stay free until their server starts, and while it restarts."""
    return [_claim_port() for _ in range(count)]


def _claim_port():
    """Holding the UDP port of the same number tells the other test processes that it is taken."""
    claim = socket.socket(type=socket.SOCK_DGRAM)
    for _ in range(100):
        address = "127.0.0.1", secrets.choice(_PORTS)
        with suppress(OSError), socket.create_server(address):
            claim.bind(address)
            _claims.append(claim)
            return address[1]
    raise AssertionError("No port is free.")


@cache
def _held_closed():
    """Bound and never listening, so it refuses connections and nobody else can take its port."""
    closed = socket.socket()
    closed.bind(("127.0.0.1", 0))
    return closed


def closed_url():
    return f"http://127.0.0.1:{_held_closed().getsockname()[1]}"


def environment_for(settings):
    return {f"SEED_AGENTS_{name.upper()}": value for name, value in settings.items()}


class Command:
    """One run of the command, with none of the developer's own settings but the cache."""

    def __init__(self, *arguments, env=None, **options):
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("SEED_AGENT") or name == "SEED_AGENTS_CACHE_DIR"
        }
        # Otherwise a first run would find the developer's own Ollama, and a search would reach real engines.
        nowhere = closed_url()
        inherited |= {"SEED_AGENTS_OLLAMA_URL": nowhere, "SEED_AGENTS_SEARXNG_URL": nowhere}
        inherited |= {"SEED_AGENTS_HM_SERVER_URL": nowhere, "SEED_AGENTS_VAULT_URL": nowhere}
        inherited |= {
            "SEED_AGENTS_CHATGPT_AUTH_URL": nowhere,
            "SEED_AGENTS_CHATGPT_API_URL": nowhere,
            "SEED_AGENTS_CHATGPT_CALLBACK_PORT": nowhere.rpartition(":")[2],
        }
        platforms = ("TELEGRAM", "DISCORD", "SLACK", "KAKAO")
        inherited |= {f"SEED_AGENTS_{platform}_API_URL": nowhere for platform in platforms}
        self._stderr = NamedTemporaryFile("a")  # noqa: SIM115 (it lasts as long as this object)
        inherited |= {name: str(value) for name, value in (env or {}).items()}
        self.process = self._start([*map(str, arguments)], inherited, **options)

    def _start(self, arguments, env, cwd=None, program=(SEED_AGENTS,), pass_fds=()):
        return subprocess.Popen(
            [*program, *arguments],
            env=env,
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=self._stderr,
            text=True,
            start_new_session=True,
            pass_fds=pass_fds,
        )

    @property
    def stderr(self):
        return Path(self._stderr.name).read_text()

    def read_link(self):
        """Waits until the command is ready."""
        link = self.process.stdout.readline().strip()
        assert link.startswith("http://"), f"The command printed {link!r}, and:\n{self.stderr}"
        return link

    def children(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def listeners(self):
        """The child process behind each (host, port)."""
        sockets = []
        for child in self.children():
            # The sandbox's start-up probe comes and goes.
            with suppress(psutil.NoSuchProcess):
                sockets += [(each, child) for each in child.net_connections()]
        return {tuple(each.laddr): child for each, child in sockets if each.status == psutil.CONN_LISTEN}

    def wait(self):
        # A command may first have to build the site, or wait for another's build.
        return self.process.wait(timeout=240)

    def stop(self):
        self.process.terminate()
        self.wait()

    def refusal(self):
        """The one line that the command failed with."""
        assert self.wait() == 1, self.stderr
        assert self.process.stdout.read() == ""
        lines = [line for line in self.stderr.splitlines() if not line.startswith("Building the site.")]
        assert len(lines) == 1, self.stderr
        return lines[0]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        self.process.stdout.close()


class ForkedCommand(Command):
    def _start(self, arguments, env, adjust=None):
        return Forked(arguments, env, self._stderr, adjust)


def launch_options(data_dir, ports=None):
    port, server_port = ports or free_ports(2)
    return ["--port", port, "--server-port", server_port, "--data-dir", data_dir, "--no-browser"]


class Product(Command):
    """The site and its agents server, answering. `link` signs in to the local account, once."""

    def __init__(self, data_dir, *arguments, ports=None, **options):
        self.data_dir = data_dir
        self.ports = port, server_port = ports or free_ports(2)
        self.url = f"http://127.0.0.1:{port}"
        self.server_url = f"http://127.0.0.1:{server_port}"
        super().__init__(*launch_options(data_dir, self.ports), *arguments, **options)
        try:
            self.link = self.read_link()
        except BaseException:
            self.stop()
            raise


class ForkedProduct(Product):
    """For tests that are not about starting and stopping."""

    def _start(self, arguments, env):
        return Forked(arguments, env, self._stderr, fork_the_server)
