import os
import shutil
import signal
import sys
from pathlib import Path

import httpx2
import pytest
from websockets.sync.client import connect

from seed_agents.accounts import paths
from tests.support.product import Command, free_ports


@pytest.mark.slow
def test_reflex_run_stays_on_loopback_and_can_be_signed_in_to(tmp_path):
    shutil.copy(Path(__file__).parents[2] / "rxconfig.py", tmp_path)
    ports = frontend, backend, server = free_ports(3)
    env = {"SEED_AGENTS_HTTP_PORT": server, "SEED_AGENTS_DATA_DIR": tmp_path / "data", "PYTHONUNBUFFERED": 1}
    options = ["--frontend-port", frontend, "--backend-port", backend]
    url = f"http://127.0.0.1:{frontend}"
    with Command("-m", "reflex", "run", *options, program=[sys.executable], env=env, cwd=tmp_path) as run:
        said = {}
        while not {"Sign in", "App running at"} <= said.keys():
            line = run.process.stdout.readline()
            assert line, run.stderr
            label, _, value = line.partition(": ")
            said[label] = value.strip()

        with httpx2.Client(base_url=url, timeout=60) as browser:
            assert browser.get(said["Sign in"]).status_code == 303
            assert browser.get(paths.STATUS).json() == {"signedIn": True}
            script = browser.get("/embed.js")
            assert script.headers["content-type"].startswith("text/javascript")
            assert "SeedAgents" in script.text
        events = f"ws://127.0.0.1:{frontend}/_event/?EIO=4&transport=websocket&token=a"
        with connect(events, origin=url) as tab:
            assert '"sid"' in tab.recv()
        assert set(run.listeners()) == {("127.0.0.1", port) for port in ports}

        os.killpg(run.process.pid, signal.SIGINT)
        assert run.wait() == 0
