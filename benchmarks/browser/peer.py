"""Chainlit, installed on first use in an environment of its own."""

import json
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser
from tenacity import retry, stop_after_delay, wait_fixed

from benchmarks.browser.sites import Site, history
from seed_agents.web.frontend.cache import cache_dir
from tests.support.model_server import ScriptedModel
from tests.support.product import free_ports

VERSION = "2.12.0"


class Chainlit(Site):
    name = "Chainlit"
    field = "#chat-input:not([disabled])"

    def __init__(self, browser: Browser, model: ScriptedModel, folder: Path, port: int) -> None:
        super().__init__(browser, model)
        self._folder, self.url = folder, f"http://127.0.0.1:{port}"
        self.chat()

    def chat(self, events: int = 0) -> str:
        (self._folder / "history.json").write_text(json.dumps(history(events)))
        return self.index


@contextmanager
def running_chainlit(browser: Browser, model: ScriptedModel, folder: Path) -> Iterator[Chainlit]:
    [port] = free_ports(1)
    app = shutil.copy(Path(__file__).with_name("chainlit_app.py"), folder)
    command = [_installed(), "run", app, "--headless", "--host", "127.0.0.1", "--port", str(port)]
    # Chainlit turns on tracing and storage services by variables, so it inherits none.
    env = {"HOME": str(folder), "MODEL_URL": model.base_url, "TRACELOOP_TELEMETRY": "false"}
    with subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.DEVNULL) as process:
        try:
            _wait_for(port)
            yield Chainlit(browser, model, folder, port)
        finally:
            process.kill()


def _installed() -> Path:
    environment = cache_dir() / f"chainlit-{VERSION}"
    if not (program := environment / "bin" / "chainlit").exists():
        uv = [sys.executable, "-m", "uv", "--quiet"]
        subprocess.run([*uv, "venv", "--clear", "--python", sys.executable, environment], check=True)
        packages = [f"chainlit=={VERSION}", "openai"]
        subprocess.run([*uv, "pip", "install", "--python", environment, *packages], check=True)
    return program


@retry(stop=stop_after_delay(90), wait=wait_fixed(0.2), reraise=True)
def _wait_for(port: int) -> None:
    socket.create_connection(("127.0.0.1", port)).close()
